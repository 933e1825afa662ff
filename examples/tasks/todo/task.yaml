target: typescript
entry: node --import tsx src/cli.ts
