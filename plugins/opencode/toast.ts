const WARNING_MS = 14 * 24 * 60 * 60 * 1000;

/** A toast is all that a plugin has in either release. It goes when its time is up, or the next one comes. */
export function warningToast(text: string | undefined) {
  const toast = text
    ? { message: text, duration: WARNING_MS }
    : { message: "Going on.", duration: 1 };
  return { variant: "warning" as const, ...toast };
}
