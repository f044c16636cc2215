// `pictl setup --agent` installs another file in place of this one, with its own path and release.

/** The program to run as `pictl`. */
export const PICTL: string = "pictl";
export const VERSION: string = "source";
