import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright'
import { describe, expect, onTestFinished, test } from 'vitest'
import { CHROMIUM, LAUNCH_OPTIONS } from '../support/browser.js'
import { call, execution, rawTest, saved } from '../support/evidence.js'
import { exampleProject } from '../support/example.js'
import { project, succeeded } from '../support/project.js'

async function openReport(app) {
  succeeded(await app.cli('report'))
  const browser = await chromium.launch(LAUNCH_OPTIONS)
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ offline: true })
  const url = pathToFileURL(app.path('.quickstarted/report.html')).href
  const problems = []
  page.on('console', (message) => problems.push(message.text()))
  page.on('pageerror', (error) => problems.push(error.message))
  page.on('request', (request) => request.url() === url || problems.push(request.url()))
  await page.goto(url)
  return {
    page,
    problems,
    names: () => page.locator('#tests [aria-expanded]').evaluateAll((all) => all.map((each) => each.firstChild.data)),
  }
}

describe.skipIf(!CHROMIUM)('the HTML report', () => {
  test('shows the evidence’s figures, and sorts, filters and opens by keyboard', async () => {
    const app = exampleProject()
    await app.run()
    const { totals, tests } = succeeded(await app.run()).evidence
    const { page, problems, names } = await openReport(app)
    const figures = [totals.calls, ...Object.values(totals.tokens)].map((value) => value.toLocaleString('en'))
    expect(await page.locator('#totals dd').allTextContents()).toEqual([
      `$${totals.estimated_cost_usd.toFixed(4)} (partial)`,
      ...figures,
    ])
    expect(await page.getByRole('alert').textContent()).toContain('1 model without a price')
    const drawn = (all) =>
      all.map((canvas) => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))
    expect(await page.locator('canvas').evaluateAll(drawn)).toEqual(Array(5).fill(true))

    expect((await names())[0]).toBe('reply style')
    await page.getByRole('button', { name: /^test/ }).press('Enter')
    expect(await names()).toEqual(tests.map(({ name }) => name).sort())
    await page.getByRole('searchbox').fill('POLITE')
    expect(await names()).toEqual(['stays polite with an angry customer'])
    await page.locator('#tests [aria-expanded]').press('Space')
    await page.locator('summary', { hasText: 'child: judge' }).press('Enter')
    await page.locator('.call', { hasText: 'gpt-5-mini' }).last().waitFor()

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor)
    const light = await background()
    await page.emulateMedia({ colorScheme: 'dark' })
    expect(await background()).not.toBe(light)
    expect(problems).toEqual([])
  })

  test('works at 10,000 tests, and keeps names as text', async () => {
    const name = '</script><img src=x onerror=console.log(1)><!--'
    const many = Array.from({ length: 10_000 }, (_, n) => rawTest(`t${n}`, [execution([call(n)])]))
    const marked = rawTest(name, [execution([call(1e6), call(1, 1, { model: name })], { side: name })], {
      sides: [name],
    })
    const { page, problems, names } = await openReport(
      project({ '.quickstarted/evidence.json': saved([...many, marked]) }),
    )
    expect((await names()).slice(0, 2)).toEqual([name, 't9999'])
    await page.locator('#tests [aria-expanded]').first().click()
    await page.getByRole('searchbox').fill('t1234')
    expect(await names()).toEqual(['t1234'])
    expect([await page.locator('img').count(), problems]).toEqual([0, []])
  })
})
