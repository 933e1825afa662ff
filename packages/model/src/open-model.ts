import type { ModelRole } from "@planmesh/contracts";
import type { Environment } from "@planmesh/settings";
import type { Model } from "./asking.ts";
import { startConversation } from "./conversation.ts";
import { openEndpoint } from "./endpoint/endpoint.ts";
import { ownMemory } from "./lessons.ts";
import { modelSettings } from "./model-settings.ts";
import { writeRecording } from "./recordings.ts";
import { LiveReplies, recordedReplies } from "./reply-sources.ts";

/** Connects to nothing yet. A missing model or key shows only on asking, since a run may bring its own model. */
export function openModel(environment: Environment, role: ModelRole): Model {
  const settings = modelSettings(environment, role);
  const { record, replay } = settings;
  const endpoint = openEndpoint(settings, environment);
  const memory = ownMemory();
  return {
    hasStronger: settings.strongerModel !== undefined && settings.strongerModel !== settings.model,
    provider: settings.api === "messages" ? "anthropic" : "openai",
    converse(options) {
      const source = replay
        ? recordedReplies(settings, replay, options)
        : new LiveReplies(settings, endpoint, { memory, ...options });
      return startConversation(source, async (call, reply) => {
        if (record) await writeRecording(record, options.key, call, reply);
      });
    },
    close: endpoint.close,
  };
}
