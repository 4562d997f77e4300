import type { Settings } from '../domain/options.js'
import { contextOf } from './context.js'
import type { RecordingOwner } from './recording-path.js'
import { RecordingStore } from './recording-store.js'

// A search chooses by cost, so at other rates it would choose other executions. Its choices are kept with its test.

const storeOf = (test: RecordingOwner, settings: Settings): RecordingStore =>
  new RecordingStore(test, contextOf(settings, test.projectRoot))

export const loadTrail = (test: RecordingOwner, settings: Settings): unknown => storeOf(test, settings).readTrail()

export function saveTrail(test: RecordingOwner, settings: Settings, trail: unknown): void {
  storeOf(test, settings).writeTrail(trail)
}
