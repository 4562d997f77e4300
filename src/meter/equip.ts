import { loadBundle } from '../basics/bundles.js'
import type * as ReplayBundle from './attach-replay.js'
import type { Meter } from './meter.js'
import { attachProfiler } from './profile/attach.js'

/** Gives a meter the parts that are loaded only where its settings ask for them. */
export function equip(meter: Meter): Meter {
  const { mode, cacheDir } = meter.settings
  const usesRecordings = mode !== 'live' && mode !== 'plan'
  if (usesRecordings || cacheDir) loadBundle<typeof ReplayBundle>('replay.cjs').attachReplay(meter)
  attachProfiler(meter)
  return meter
}
