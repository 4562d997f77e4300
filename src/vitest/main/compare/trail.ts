import { object } from '../../../basics/json.js'
import type { Settings } from '../../../domain/options.js'
import { contextOf } from '../../../replay/context.js'
import { RecordingStore } from '../../../replay/recording-store.js'
import type { SearchTerms, Trail } from '../../../search/terms.js'
import type { Configuration } from '../configuration.js'
import type { SuiteFile } from './suite-file.js'

/**
 * Where the search of a comparison ended, so that it replays at any rates. A comparison is no test, so its trail lies
 * with the recordings of its first file, beside those of other comparisons.
 */
export class KeptTrail {
  private readonly store: RecordingStore
  private readonly settings: Settings
  private readonly key: string

  constructor({ specification }: SuiteFile, configuration: Configuration, { sides, experiment }: SearchTerms) {
    const { project, moduleId } = specification
    const owner = { file: moduleId, project: project.name, projectRoot: project.config.root, test: null }
    this.settings = configuration.settingsFor(project)
    this.store = new RecordingStore(owner, contextOf(this.settings, owner.projectRoot))
    this.key = JSON.stringify([sides, experiment.cases?.length, experiment.repeat, experiment.stop_early?.max_usd])
  }

  load(): SearchTerms['recorded'] {
    const { mode } = this.settings
    if (mode !== 'replay' && mode !== 'auto') return undefined
    const trail = this.allTrails()[this.key] as Trail | undefined
    return trail && { trail, mode }
  }

  save(trail: Trail | undefined): void {
    const { mode } = this.settings
    if (!trail || (mode !== 'record' && mode !== 'auto')) return
    this.store.writeTrail({ ...this.allTrails(), [this.key]: trail })
  }

  private allTrails(): Record<string, unknown> {
    return object(this.store.readTrail())
  }
}
