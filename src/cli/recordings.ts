import { join } from 'node:path'
import type { Command } from 'commander'
import { deleteRecording, listRecordings } from '../replay/inventory.js'
import { recordingBlocks } from '../views/recordings.js'
import { addCommand, EXIT, exitWhenPrinted, print } from './output.js'

interface Flags {
  json?: boolean
  prune?: boolean
  config?: string
  root?: string
}

export function addRecordings(program: Command): void {
  addCommand(program, 'recordings', {
    description: 'List the recordings with their age and size, and those whose test is gone.',
    example: 'recordings --prune',
    fails: 'some tests could not be collected, so nothing was deleted',
  })
    .option('--prune', 'delete the recordings whose test is gone')
    .option('-c, --config <file>', "Vitest's configuration")
    .option('-r, --root <folder>', "Vitest's root")
    .action(async ({ json, prune, config, root: folder }: Flags) => {
      const { declaredTests } = await import('../vitest/main/collect.js')
      const args = [...(config ? ['--config', config] : []), ...(folder ? ['--root', folder] : [])]
      const { root, folders, tests, errors } = await declaredTests(args)
      // It is more likely the wrong folder or configuration than a suite whose every test is gone.
      if (tests.size === 0 && errors.length === 0) errors.push('no test file was found')

      const recordings = listRecordings(root, folders, tests)
      const gone = recordings.filter(({ status }) => status === 'gone').map(({ path }) => path)
      const pruned = prune && errors.length === 0 ? gone : []
      for (const path of pruned) deleteRecording(join(root, path))
      const listing = { recordings, pruned, errors }
      print(json, listing, () => recordingBlocks(listing))
      exitWhenPrinted(errors.length > 0 ? EXIT.failed : EXIT.ok)
    })
}
