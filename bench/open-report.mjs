// Usage: node open-report.mjs REPORT STEP. Prints the time that one step on the page takes in Chromium.
import { execFileSync } from 'node:child_process'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright'

const [report, step] = process.argv.slice(2)
const browser = await chromium.launch({
  executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
  args: ['--disable-quic', '--disable-background-networking'],
})
const page = await browser.newPage({ offline: true })
page.setDefaultTimeout(120_000)

const STEPS = {
  open: () => page.goto(pathToFileURL(report).href),
  filter: () => page.locator('#tests input').fill('case 0'),
  expand: () => page.locator('#tests [aria-expanded]').first().click(),
}

for (const [name, act] of Object.entries(STEPS)) {
  const start = performance.now()
  await act()
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))))
  const ms = performance.now() - start
  console.log(name === step ? `timed=${ms}` : `${name}: ${Math.round(ms)} ms`)
  if (name === step) break
}
await browser.close()
