import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactElement } from "react";

type Props<Own> = ComponentProps<"button"> & Own;

export function Button({
  Icon,
  primary,
  children,
  ...rest
}: Props<{ Icon?: LucideIcon; primary?: boolean }>): ReactElement {
  return (
    <button type="button" className={clsx("button", { primary })} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ Icon, label, ...rest }: Props<{ Icon: LucideIcon; label: string }>): ReactElement {
  return (
    <button type="button" className="icon-button" aria-label={label} {...rest}>
      <Icon />
    </button>
  );
}

export function Toggle({ pressed, className, ...rest }: Props<{ pressed: boolean }>): ReactElement {
  return <button type="button" className={clsx("chip", className)} aria-pressed={pressed} {...rest} />;
}
