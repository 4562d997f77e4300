import { hash } from '../basics/hash.js'

/** Datasets are often sorted by topic. A case's place depends on its name alone, not on how the dataset is ordered. */
export function shuffled(names: readonly string[]): string[] {
  const places = new Map(names.map((name) => [name, hash(name)]))
  return names.toSorted().sort((a, b) => (places.get(a) ?? 0) - (places.get(b) ?? 0))
}

/** Every execution of an experiment. Each round starts with another side, so that drift favours none. */
export function* everySlot(sides: readonly string[], cases: readonly string[] | undefined, repeat: number) {
  let first = 0
  for (const name of cases ?? [undefined]) {
    for (let repetition = 1; repetition <= repeat; repetition++) {
      for (const side of [...sides.slice(first), ...sides.slice(0, first)]) yield { side, case: name, repetition }
      first = (first + 1) % sides.length
    }
  }
}
