/** What is set aside for a running execution, as a multiple of its side's mean so far. */
const FOR_EACH = 1.5
/** Added to that after one bill, and less after more. All sides begin with the same case, which may be a short one. */
const WHILE_BILLS_ARE_FEW = 12
/** Set aside once, for the execution that turns out long, as a multiple of the dearest that its side has had. */
const FOR_AN_OUTLIER = 3
/** A side that has no bill yet is taken to cost this many times the dearest execution so far. */
const FOR_A_NEW_SIDE = 30
/** Less than this share of the limit is not worth spending on sides that were the second choice. */
const SMALL_CHANGE = 0.05

interface Account {
  /** Executions that cost something. One that the vendor refused says nothing of what the next will cost. */
  billed: number
  ended: number
  total: number
  dearest: number
  running: number
}

/** Keeps a search under `max_usd`. What an execution costs is known only afterwards, so each start sets enough aside. */
export class Purse {
  private readonly accounts: Account[]
  private spent = 0
  private dearest = 0

  constructor(
    private readonly most: number | undefined,
    sides: number,
  ) {
    this.accounts = Array.from({ length: sides }, () => ({ billed: 0, ended: 0, total: 0, dearest: 0, running: 0 }))
  }

  get isNearlyEmpty(): boolean {
    return this.most !== undefined && this.spent >= this.most * (1 - SMALL_CHANGE)
  }

  /** Whether one more execution of the side fits beside those that are running. */
  affords(side: number): boolean {
    if (this.most === undefined) return true
    const open = this.accounts
      .map((account, at) => (at === side ? { ...account, running: account.running + 1 } : account))
      .filter(({ running }) => running > 0)
    const isAlone = open.length === 1 && open[0]?.running === 1
    // One long case must not end a side while most of the money is left. Another as long would still fit.
    if (isAlone && this.spent <= this.most / 2) return true
    let usual = 0
    let outlier = 0
    for (const { billed, ended, total, dearest, running } of open) {
      // Alone, a side needs less, or the search could end with it hardly tried and most of the money left.
      if (billed > 0) usual += running * (FOR_EACH + (isAlone ? 0 : WHILE_BILLS_ARE_FEW / billed)) * (total / billed)
      else if (isAlone || ended > 0) usual += running * this.dearest
      else usual += running * FOR_A_NEW_SIDE * (this.dearest || Number.POSITIVE_INFINITY)
      outlier = Math.max(outlier, FOR_AN_OUTLIER * dearest)
    }
    return this.spent + usual + outlier <= this.most
  }

  empty(): void {
    this.spent = Number.POSITIVE_INFINITY
  }

  open(side: number): void {
    const account = this.accounts[side] as Account
    account.running++
  }

  /** `usd` is `null` if the cost is unknown. It then counts as an outlier: the hard limit is the runner's to keep. */
  close(side: number, usd: number | null): void {
    const account = this.accounts[side] as Account
    account.running--
    account.ended++
    this.spent += usd ?? FOR_AN_OUTLIER * this.dearest
    if (!usd) return
    account.billed++
    account.total += usd
    account.dearest = Math.max(account.dearest, usd)
    this.dearest = Math.max(this.dearest, usd)
  }
}
