import type { Command } from 'commander'
import { importView } from '../views/price-import.js'
import { type ImportFlags, importPrices } from './import-prices.js'
import { addCommand, EXIT, print } from './output.js'

export function addPrices(program: Command): void {
  const prices = program.command('prices').description('Fill in the price file.')
  addCommand(prices, 'import', {
    description: 'Copy rates from a LiteLLM, models.dev or OpenRouter price list that you have downloaded.',
    example: 'prices import api.json --provider openai',
    fails: 'some model was not added',
  })
    .argument('<list>', 'the price list, as JSON')
    .argument('[models...]', "the models to add (default: the latest run's unpriced ones)")
    .option('--provider <name>', "use only this provider's listings")
    .option('--prices <file>', 'the TOML file to add to (default: the nearest pricing.toml, or a new one)')
    .action(async (list: string, models: string[], flags: ImportFlags & { json?: boolean }) => {
      const result = await importPrices(list, models, flags)
      print(flags.json, result, () => importView(result))
      if (result.not_added.length > 0) process.exitCode = EXIT.failed
    })
}
