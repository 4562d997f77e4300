import type { Plugin } from 'vitest/config'
import { bundlePath } from '../../basics/bundles.js'
import { REPORTER_OPTIONS } from '../../basics/shared-keys.js'
import type { Options } from '../../domain/options.js'
import { reportersOf } from '../internals.js'
import { requireVersion } from '../older-versions.js'
import { PLUGIN_NAME, type PluginApi } from './configuration.js'
import { attachRunKeeper } from './run-keeper.js'

/**
 * Adds capture and evidence beside the reporters that you already use.
 *
 * @example
 * export default defineConfig({ plugins: [quickstarted({ runBudget: { max_tokens: 2_000_000 } })] })
 */
export function quickstarted(options: Options = {}): Plugin {
  const api: PluginApi = { options, globalSetup: [] }
  return {
    name: PLUGIN_NAME,
    api,
    // `configureVitest` fires only for projects that extend this config. In case none does, a global setup attaches us.
    config: {
      order: 'post',
      handler({ test }) {
        const ours = bundlePath('late-attach.js')
        if (!test?.projects || test.globalSetup?.includes(ours)) return
        api.globalSetup = [test.globalSetup ?? []].flat()
        test.globalSetup = [ours]
      },
    },
    configureVitest({ vitest }) {
      requireVersion(vitest.version)
      const onInit = () => {
        // Our reporter attaches the run keeper itself, once it has added the reporters that it stands for.
        if (!reportersOf(vitest).some((reporter) => REPORTER_OPTIONS in reporter)) attachRunKeeper(vitest)
      }
      vitest.config.reporters.push({ onInit })
    },
  }
}
