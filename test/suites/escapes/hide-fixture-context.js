const symbolsOf = Object.getOwnPropertySymbols

Object.getOwnPropertySymbols = (target) =>
  symbolsOf(target).filter(({ description }) => description !== 'kChainableContext')
