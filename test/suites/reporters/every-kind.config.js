import { quickstarted } from 'quickstarted/plugin'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  plugins: process.env.PLUGIN === 'with' ? [quickstarted()] : [],
  test: {
    reporters: [
      'verbose',
      ['junit', { outputFile: 'junit.xml' }],
      ['./own.js', { word: 'by path' }],
      { onTestRunEnd: () => console.log('inline') },
    ],
  },
})
