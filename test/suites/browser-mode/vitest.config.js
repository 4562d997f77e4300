import { playwright } from '@vitest/browser-playwright'

const provider = playwright({ launchOptions: JSON.parse(process.env.LAUNCH_OPTIONS) })

export default {
  server: { fs: { strict: false } },
  test: { browser: { enabled: true, headless: true, provider, instances: [{ browser: 'chromium' }] } },
}
