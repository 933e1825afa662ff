export { type Health, healthOf } from "./health.ts";
export { type Figures, figuresOf, functionsAbove, isMeasured, lineCount, type Measures, measure } from "./measure.ts";
export { describeDuplicate, type Worsening, worsening } from "./worsening.ts";
