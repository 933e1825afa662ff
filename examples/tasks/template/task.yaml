target: typescript
module: src/template.ts
