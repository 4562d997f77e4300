import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { relative } from 'node:path'
import type { Command } from 'commander'
import { recordsOfRun } from '../domain/raw.js'
import type { Pricing } from '../domain/schema.js'
import { readEvidence } from '../evidence/read.js'
import { latestEvidence } from '../evidence/store.js'
import { withLines } from '../pricing/edit.js'
import { entryLine } from '../pricing/entry-line.js'
import { findPriceFile, loadPrices } from '../pricing/load.js'
import { PRICE_FILE, STARTER_MODEL } from '../pricing/names.js'
import { PriceList } from '../pricing/price-list.js'
import { MILLION, rescale } from '../pricing/units.js'
import { priceLine, stillUnpriced } from '../pricing/unpriced.js'
import { addCommand, canonical, print, writeOutput } from './output.js'
import { STARTER_FILE, STARTER_RATES, STARTER_TEST } from './starter.js'

const NEW_FILE = "# US dollars per million tokens. Copy the rates from your vendor's price page.\n"

export function addInit(program: Command): void {
  addCommand(program, 'init', {
    description: "Write a starter test and a pricing.toml, and add lines for the latest run's unpriced models.",
    example: 'init',
  }).action(async ({ json }: { json?: boolean }) => {
    const found = findPriceFile()
    const path = relative('.', found ?? PRICE_FILE)
    const text = found ? readFileSync(found, 'utf8') : NEW_FILE
    const lines = await linesToAdd(text, found ? loadPrices(found) : null)
    const updated = lines.length > 0 ? withLines(text, lines, path) : undefined

    const created = [STARTER_FILE, path].filter((each) => !existsSync(each))
    if (created.includes(STARTER_FILE)) writeFileSync(STARTER_FILE, STARTER_TEST, { flag: 'wx' })
    if (updated) writeOutput(canonical(path), updated)

    const result = { created, updated: found && updated ? [path] : [], add_by_hand: updated ? [] : lines }
    const done = [
      ...created.map((each) => `created ${each}`),
      ...result.updated.map((each) => `added lines to ${each}`),
    ]
    print(json, result, () => [
      { heading: 'quickstarted init' },
      { lines: [...(done.length > 0 ? done : ['nothing to change']), 'next: npx vitest run --reporter=quickstarted'] },
      ...(result.add_by_hand.length > 0
        ? [{ warning: [`Add these to the models in ${path}:`, ...lines].join('\n') }]
        : []),
    ])
  })
}

async function linesToAdd(text: string, pricing: Pricing | null): Promise<string[]> {
  const prices = new PriceList(pricing?.rates)
  const isMentioned = (model: string) => text.toLowerCase().includes(JSON.stringify(model).toLowerCase())
  const records = existsSync(latestEvidence()) ? recordsOfRun(await readEvidence()) : []
  const toFillIn = stillUnpriced(records, prices).filter(({ name }) => name !== STARTER_MODEL && !isMentioned(name))
  const lines = toFillIn.map((model) => `# ${priceLine(model, prices)}`)
  if (isMentioned(STARTER_MODEL) || prices.has(STARTER_MODEL)) return lines
  const rates = rescale(STARTER_RATES, MILLION, pricing?.per_tokens ?? MILLION)
  return [`${entryLine(STARTER_MODEL, rates)} # example rates for the starter's made-up model`, ...lines]
}
