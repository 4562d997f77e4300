import { defineConfig } from 'vitest/config'

// Nothing here mentions quickstarted: the reporter flag is enough.
export default defineConfig({ test: { globalSetup: 'stand-in/start.ts', testTimeout: 60_000 } })
