import { z } from "zod";

/** Something that an endpoint has shown about a model. Lessons only add up, so workers share them without conflict. */
export const Lesson = z.union([
  z.strictObject({ refuses: z.string().max(100).describe("A part of a request, such as `stream`.") }),
  z.strictObject({
    measure: z.enum(["window", "outputLimit", "outputNeeded", "countedShare", "inputRate", "outputRate"]),
    value: z.number().nonnegative(),
  }),
]);
export type Lesson = z.infer<typeof Lesson>;
