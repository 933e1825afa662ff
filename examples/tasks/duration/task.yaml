target: typescript
module: src/duration.ts
