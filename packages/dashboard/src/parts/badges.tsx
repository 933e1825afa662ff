import type { ShownState } from "@planmesh/client/view";
import type { ChangeState, RequirementEvidence, RunResult, RunStatus } from "@planmesh/contracts";
import {
  BadgeCheck,
  Ban,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CirclePlay,
  CircleSlash,
  CircleX,
  Eye,
  FlaskConical,
  GitCommitHorizontal,
  GitFork,
  type LucideIcon,
  MailX,
  PenLine,
  RotateCw,
  ShieldAlert,
  ShieldCheck,
  Stethoscope,
  Wrench,
} from "lucide-react";
import type { ReactElement } from "react";

export type Tone = "idle" | "busy" | "warn" | "good" | "bad";
type Verdict = "verified" | "partly verified";
export type Status =
  | ShownState
  | ChangeState
  | RunStatus
  | RequirementEvidence["status"]
  | Verdict
  | "delivered"
  | "signed off"
  | "passed"
  | "skipped";

/** Each has a shape and a word as well as a colour. */
export const LOOKS: Record<Status, { Icon: LucideIcon; tone: Tone }> = {
  waiting: { Icon: CircleDashed, tone: "idle" },
  planning: { Icon: GitFork, tone: "busy" },
  writing: { Icon: PenLine, tone: "busy" },
  testing: { Icon: FlaskConical, tone: "busy" },
  diagnosing: { Icon: Stethoscope, tone: "warn" },
  repairing: { Icon: Wrench, tone: "warn" },
  reviewing: { Icon: Eye, tone: "busy" },
  accepted: { Icon: CircleCheck, tone: "good" },
  failed: { Icon: CircleX, tone: "bad" },
  blocked: { Icon: Ban, tone: "idle" },
  stopped: { Icon: CircleSlash, tone: "idle" },
  retrying: { Icon: RotateCw, tone: "warn" },
  stuck: { Icon: MailX, tone: "bad" },
  verified: { Icon: ShieldCheck, tone: "good" },
  "partly verified": { Icon: ShieldAlert, tone: "warn" },
  delivered: { Icon: GitCommitHorizontal, tone: "good" },
  running: { Icon: CirclePlay, tone: "busy" },
  paused: { Icon: CirclePause, tone: "warn" },
  succeeded: { Icon: CircleCheck, tone: "good" },
  cancelled: { Icon: CircleSlash, tone: "idle" },
  working: { Icon: PenLine, tone: "busy" },
  queued: { Icon: CircleDashed, tone: "busy" },
  merging: { Icon: FlaskConical, tone: "busy" },
  landed: { Icon: CircleCheck, tone: "good" },
  "signed off": { Icon: BadgeCheck, tone: "good" },
  tested: { Icon: CircleCheck, tone: "good" },
  reviewed: { Icon: Eye, tone: "busy" },
  unverified: { Icon: CircleDashed, tone: "idle" },
  passed: { Icon: CircleCheck, tone: "good" },
  skipped: { Icon: CircleSlash, tone: "idle" },
};

/** Furthest along first, as a progress bar reads. */
export const STATE_ORDER: ShownState[] = [
  "accepted",
  "reviewing",
  "testing",
  "writing",
  "planning",
  "repairing",
  "diagnosing",
  "retrying",
  "stuck",
  "paused",
  "stopped",
  "failed",
  "blocked",
  "waiting",
];

/** What was asked for and not done, or could not be checked. */
export function missingFrom(result: RunResult | undefined): string[] {
  return [...(result?.unmet ?? []), ...(result?.unchecked ?? []), ...(result?.evidence?.unchecked ?? [])];
}

/** How far the tests vouch for a run that has succeeded. */
export function verdictOf({ result }: { result?: RunResult | undefined }): Verdict | undefined {
  if (!result?.verified) return undefined;
  return missingFrom(result).length > 0 ? "partly verified" : "verified";
}

export function Mark({ status }: { status: Status }): ReactElement {
  const { Icon, tone } = LOOKS[status];
  return <Icon className={`mark ${tone}`} role="img" aria-label={status} />;
}

export function Badge({ status }: { status: Status }): ReactElement {
  const { Icon, tone } = LOOKS[status];
  return (
    <span className={`badge ${tone}`}>
      <Icon aria-hidden />
      {status}
    </span>
  );
}

/** Shares of a whole, side by side. The text beside it must give the same figures. */
export function Bar({ parts, total }: { parts: [Tone, number][]; total: number }): ReactElement {
  const byTone = new Map<Tone, number>();
  for (const [tone, amount] of parts) byTone.set(tone, (byTone.get(tone) ?? 0) + amount);
  return (
    <span className="bar" aria-hidden>
      {[...byTone].map(([tone, amount]) => (
        <span key={tone} className={tone} style={{ width: `${Math.min(100, (100 * amount) / (total || 1))}%` }} />
      ))}
    </span>
  );
}
