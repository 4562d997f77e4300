// Filled in by scripts/build.mjs.
declare const VERSION: string
declare const PAGE_SCRIPT: string
declare const PAGE_STYLE: string
