import type { Settings } from '../../../domain/options.js'
import { mean } from '../../../stats/intervals.js'
import { shuffled } from '../../../stats/schedule.js'
import type { Definition } from './options.js'

/** What `plan --pilot` runs of an `ab` test: `size` cases once on each side or, without cases, up to `size` repetitions. */
export function pilotOf(whole: Definition, size: number, settings: Settings): Definition {
  const { options, sides, cases, inputs, concurrency } = whole
  const repeat = options.repeat ?? settings.repeat
  const executions = sides.length * (cases?.length ?? 1) * repeat
  return {
    ...whole,
    options: { ...options, repeat: inputs ? 1 : Math.min(repeat, size), stopEarly: false },
    cases: cases && typicalCases(cases, inputs ?? new Map(), size),
    // As large a share starts cold as in the whole run, or a little more. The rest show what they find in the cache.
    firstWave: sides.length * Math.ceil((size * concurrency) / executions),
  }
}

/** Long inputs cost more, so the cases are sorted by size into `count` equal groups, and each gives a typical one. */
function typicalCases(names: readonly string[], inputs: ReadonlyMap<string, unknown>, count: number): string[] {
  if (names.length <= count) return [...names]
  const sized = shuffled(names).map((name) => ({ name, size: sizeOf(inputs.get(name)) }))
  sized.sort((a, b) => a.size - b.size)
  return Array.from({ length: count }, (_, at) => {
    const group = sized.slice(Math.floor((at * sized.length) / count), Math.floor(((at + 1) * sized.length) / count))
    const typical = mean(group.map(({ size }) => size))
    return group.reduce((best, each) => (Math.abs(each.size - typical) < Math.abs(best.size - typical) ? each : best))
      .name
  })
}

function sizeOf(input: unknown): number {
  try {
    return JSON.stringify(input)?.length ?? 0
  } catch {
    return 0
  }
}
