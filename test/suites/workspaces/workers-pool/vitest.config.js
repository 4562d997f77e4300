import { cloudflareTest } from '@cloudflare/vitest-plugin'

const miniflare = { cf: false, compatibilityDate: '2026-01-01', compatibilityFlags: ['nodejs_compat'] }

export default { plugins: [cloudflareTest({ miniflare })] }
