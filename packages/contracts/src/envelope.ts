import { z } from "zod";

export const MESSAGE_VERSION = 1;

/** CloudEvents 1.0 in structured JSON. `dataversion` is the version of Planmesh's message formats. */
export const Envelope = z.object({
  specversion: z.literal("1.0"),
  id: z.string().min(1).max(256),
  source: z.string().min(1),
  type: z.string().min(1),
  time: z.string().optional(),
  datacontenttype: z.string().optional(),
  correlationid: z.string().optional(),
  causationid: z.string().optional(),
  traceparent: z.string().optional().describe("On a task: its run's trace, as W3C Trace Context has it."),
  dataversion: z
    .number()
    .max(MESSAGE_VERSION, "this message comes from a newer Planmesh; upgrade this one")
    .default(MESSAGE_VERSION),
  data: z.unknown(),
});
export type Envelope = z.infer<typeof Envelope>;

export function describeIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, 8)
    .map((issue) => (issue.path.length > 0 ? `${issue.path.join(".")}: ${issue.message}` : issue.message))
    .join("; ");
}
