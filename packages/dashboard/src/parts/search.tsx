import { Search as Glass } from "lucide-react";
import { type ReactElement, useEffect, useRef } from "react";

interface SearchProps {
  label: string;
  value: string;
  onChange(value: string): void;
  onEnter?(): void;
}

/** The view's one search box, which the `/` key goes to. */
export function Search({ label, value, onChange, onEnter }: SearchProps): ReactElement {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focus = (event: KeyboardEvent): void => {
      if (event.key !== "/" || (event.target as Element).closest("input, textarea, dialog")) return;
      event.preventDefault();
      input.current?.select();
    };
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);
  return (
    <label className="row search">
      <Glass aria-hidden />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => event.key === "Enter" && onEnter?.()}
      />
      <kbd aria-hidden>/</kbd>
    </label>
  );
}

export function matches(search: string, ...texts: string[]): boolean {
  const wanted = search.trim().toLowerCase();
  return texts.some((text) => text.toLowerCase().includes(wanted));
}
