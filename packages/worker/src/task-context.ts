import type { TaskContext } from "@planmesh/bus";
import { CACHE_POINT, type Conversation, type Model, type ModelQuery, type Stop } from "@planmesh/model";
import { type Briefing, type PromptContext, SYSTEM_TEXT } from "@planmesh/prompts";
import { askRunner, lookUpsFor, type Rights } from "./look-ups.ts";

/** A role: what it may see, the sections that follow those, what it may do, and the form of its answer. */
export interface Assignment<Value>
  extends Rights,
    Pick<ModelQuery<Value>, "sections" | "closing" | "format" | "refine" | "replyBytes"> {
  briefing: Briefing;
}

export interface ModelTaskContext extends PromptContext {
  /** If the conversation stops with no answer, this throws `Unanswered`. */
  ask<Value>(assignment: Assignment<Value>): Promise<Value>;
  /** Looks up the installed packages' documentation ahead of the conversation, once for a task. */
  docs(about: string): Promise<string>;
  hasStronger: boolean;
}

export class Unanswered extends Error {
  constructor(
    message: string,
    readonly stop: Stop,
  ) {
    super(message);
  }
}

export async function modelTaskContext(
  context: TaskContext,
  model: Model,
  conversation: Conversation,
): Promise<ModelTaskContext> {
  async function ask<Value>(assignment: Assignment<Value>): Promise<Value> {
    const { briefing, sections, closing, format, refine, replyBytes } = assignment;
    const answer = await conversation.ask({
      instructions: SYSTEM_TEXT.trim(),
      sections: [...briefing.sections, CACHE_POINT, ...sections],
      closing,
      format,
      refine,
      replyBytes,
      lookUps: lookUpsFor(context, briefing, assignment),
    });
    if (!answer.ok) throw new Unanswered(answer.unusable, answer.stop);
    return answer.value;
  }
  const docs = (about: string): Promise<string> => askRunner(context, "docs", { verb: "docs", about });
  return { ...context, ask, docs, hasStronger: model.hasStronger, windowTokens: await conversation.windowTokens() };
}
