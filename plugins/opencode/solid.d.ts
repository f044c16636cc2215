// OpenCode lends its plugins the library that it draws with.

declare module "solid-js" {
  /** What is being drawn, with the values that all around it provide. */
  export const getOwner: () => { context: Record<symbol, unknown> | null } | null;
}
