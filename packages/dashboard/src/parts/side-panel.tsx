import { X } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect } from "react";
import { openComponent } from "../data/route.ts";
import { IconButton } from "./buttons.tsx";

/** Esc closes the panel from anywhere but a dialog. The focus then goes back to what opened it, or to its component. */
function useClosing(id: string): void {
  useEffect(() => {
    const opener = document.activeElement;
    const close = (event: KeyboardEvent): void => {
      if (event.key !== "Escape" || (event.target as Element).closest("dialog")) return;
      event.preventDefault();
      openComponent(undefined);
    };
    addEventListener("keydown", close);
    return () => {
      removeEventListener("keydown", close);
      if (document.activeElement !== document.body) return;
      const isThere = opener?.isConnected && opener !== document.body;
      const target = isThere ? opener : document.querySelector(`[data-component="${CSS.escape(id)}"]`);
      if (target instanceof HTMLElement) target.focus({ preventScroll: true });
    };
  }, [id]);
}

export function SidePanel({
  id,
  beside,
  children,
}: {
  id: string;
  beside?: ReactNode;
  children: ReactNode;
}): ReactElement {
  useClosing(id);
  return (
    <aside className="panel" aria-label={`Component ${id}`}>
      <header>
        <h2>{id}</h2>
        {beside}
        <IconButton Icon={X} label="Close the component" onClick={() => openComponent(undefined)} />
      </header>
      {children}
    </aside>
  );
}
