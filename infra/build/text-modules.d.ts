/** Prompts, templates and helper scripts are files of their own, imported as text with `?raw`. */
declare module "*?raw" {
  const text: string;
  export default text;
}
