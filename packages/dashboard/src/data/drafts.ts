/** What is typed in a form and not yet sent. It outlasts the tab, and the gateway. */
export interface Draft {
  fields: Record<string, string>;
  /** Names the run that this very text starts, so that sending it twice starts one. */
  run: string;
}

const PREFIX = "planmesh.draft.";

/** A name that sorts by time, as the command line's do. */
export function newDraft(fields: Draft["fields"] = {}): Draft {
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(/[-:]/g, "").replace("T", "-");
  const random = Array.from(crypto.getRandomValues(new Uint8Array(3)), (byte) => byte.toString(16).padStart(2, "0"));
  return { fields, run: `${stamp}-${random.join("")}` };
}

export function loadDraft(key: string): Draft | undefined {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? "") as Draft;
  } catch {
    return undefined;
  }
}

export function storeDraft(key: string, draft: Draft | undefined): void {
  try {
    if (draft) localStorage.setItem(PREFIX + key, JSON.stringify(draft));
    else localStorage.removeItem(PREFIX + key);
  } catch {
    // The storage is full. The form still holds the text.
  }
}
