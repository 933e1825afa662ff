import type { UseQueryResult } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Tone } from "./badges.tsx";

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactElement {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

export function Problem({ error }: { error: Error | null }): ReactNode {
  return (
    error && (
      <p className="row problem bad" role="alert">
        <TriangleAlert aria-hidden />
        {error.message}
      </p>
    )
  );
}

/** Draws a query's answer. One that came earlier stays when a later request fails. */
export function Loaded<Data>(props: { query: UseQueryResult<Data>; children(data: Data): ReactNode }): ReactNode {
  const { data, error } = props.query;
  if (data !== undefined) return props.children(data);
  return error ? <Problem error={error} /> : <p className="empty">Loading…</p>;
}

/** A titled list of sentences, or nothing if there are none. */
export function Points({ title, items }: { title: string; items: readonly string[] }): ReactNode {
  return (
    items.length > 0 && (
      <section>
        <h3>{title}</h3>
        <ul className="points prose">
          {[...new Set(items)].map((item) => (
            <li key={item}>{item}</li>
          ))}
        </ul>
      </section>
    )
  );
}

export function Figure({ label, children }: { label: string; children: ReactNode }): ReactElement {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

export function Notice({ title, tone, children }: { title: string; tone: Tone; children: ReactNode }): ReactElement {
  return (
    <section className={`notice ${tone}`} aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}
