globalThis.own = true
