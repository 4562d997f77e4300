/** Keeps only the values that were used last. */
export class Recent<Value> extends Map<string, Value> {
  constructor(private readonly most: number) {
    super()
  }

  use(key: string, create: () => Value): Value {
    const value = this.get(key) ?? create()
    this.delete(key)
    this.set(key, value)
    const [oldest = key] = this.keys()
    if (this.size > this.most) this.delete(oldest)
    return value
  }
}
