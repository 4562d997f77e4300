/** How far one side has got, in executions. */
export interface Depth {
  /** Those whose results the search has looked at. */
  seen: number
  /** With those that it has not. */
  started: number
  /** The most that it may run. */
  limit: number
}

/** The next executions, while they are being chosen. */
export class Batch {
  /** By the index of their side. */
  readonly chosen: number[] = []
  private readonly reached: number[]

  constructor(
    readonly depths: readonly Depth[],
    /** About how many executions it holds. */
    private readonly size: number,
    /** How many a side gets at a time, at this depth. */
    private readonly stepAt: (depth: number) => number,
  ) {
    this.reached = depths.map(({ started }) => started)
  }

  get isEmpty(): boolean {
    return this.chosen.length === 0
  }

  get isFull(): boolean {
    return this.chosen.length >= this.size
  }

  /** How far the side will be after this batch. */
  depthOf(side: number): number {
    return this.reached[side] ?? 0
  }

  /** How many more executions the side may have. */
  roomOf(side: number): number {
    return (this.depths[side]?.limit ?? 0) - this.depthOf(side)
  }

  step(side: number): void {
    const count = Math.min(this.stepAt(this.depthOf(side)), this.roomOf(side))
    for (let at = 0; at < count; at++) this.add(side)
  }

  /** Takes the sides that are least far one execution further, until the batch is full or all have reached `depth`. */
  level(sides: readonly number[], depth = Number.POSITIVE_INFINITY): void {
    while (!this.isFull) {
      const open = sides.filter((side) => this.roomOf(side) > 0 && this.depthOf(side) < depth)
      if (open.length === 0) return
      const least = Math.min(...open.map((side) => this.depthOf(side)))
      const last = open.filter((side) => this.depthOf(side) === least)
      // Each round starts with another side, so that none always finds the prompt cache warm.
      const first = least % last.length
      for (const side of [...last.slice(first), ...last.slice(0, first)]) this.add(side)
    }
  }

  private add(side: number): void {
    this.chosen.push(side)
    this.reached[side] = this.depthOf(side) + 1
  }
}
