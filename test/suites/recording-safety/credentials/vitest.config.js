import { quickstarted } from 'quickstarted/plugin'
import { defineConfig } from 'vitest/config'

export default defineConfig({ plugins: [quickstarted({ redact: [/\w+@\w+\.example/] })] })
