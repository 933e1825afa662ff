import { type ReactElement, type ReactNode, useEffect } from "react";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Planmesh`;
  }, [title]);
}

interface PageProps {
  title: string;
  about?: string;
  narrow?: boolean;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, narrow, actions, children }: PageProps): ReactElement {
  useTitle(title);
  return (
    <main className="scroll">
      <div className={narrow ? "sheet narrow" : "sheet"}>
        <header className="sheet-head">
          <div>
            <h1>{title}</h1>
            {about && <p className="muted">{about}</p>}
          </div>
          {actions}
        </header>
        {children}
      </div>
    </main>
  );
}
