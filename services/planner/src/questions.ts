import { Questions } from "@planmesh/contracts";
import { z } from "zod";

export function orQuestions<Reply extends z.ZodType>(
  reply: Reply,
  mayAsk: boolean,
): Reply | z.ZodUnion<[Reply, typeof Questions]> {
  return mayAsk ? z.union([reply, Questions] as [Reply, typeof Questions]) : reply;
}
