import { config } from "zod";

// zod would otherwise probe for `eval` when the first schema is made, and the page's policy reports that.
config({ jitless: true });
