import { useMemo, useRef } from 'preact/hooks'
import { isMostlyUnpriced } from '../../../analysis/expense.js'
import { tryParse } from '../../../basics/json.js'
import { integer, percent } from '../../../basics/numbers.js'
import type { UsageRecord } from '../../../domain/schema.js'
import { cost, countIn } from '../../figures.js'
import { useSettings } from './address.js'
import { type Level, type SpendNode, spendTree } from './spend-tree.js'
import { runExpense, runRecords } from './this-run.js'
import { ButtonRow, List, type Option, share } from './widgets.js'

type SpendMeasure = 'cost' | 'tokens'

const ORIGINS: [UsageRecord['origin'], string][] = [
  ['live', 'live calls'],
  ['replay', 'replayed calls'],
  ['mock', 'mocked calls'],
]
const LEVELS: [Level, string][] = [
  ['file', 'file'],
  ['test', 'test'],
  ['side', 'side'],
  ['child', 'child'],
  ['model', 'model'],
  ['part', 'prompt part (estimated) or output'],
]
/** Narrower blocks are joined, since they could not be seen or hit. */
const THINNEST = 0.01
const DEEPEST = 6

const sizeOf = (node: SpendNode, measure: SpendMeasure): number =>
  measure === 'cost' ? (node.estimated_cost_usd ?? 0) : node.tokens

const ranked = (node: SpendNode, measure: SpendMeasure): SpendNode[] =>
  node.children().toSorted((a, b) => sizeOf(b, measure) - sizeOf(a, measure) || b.tokens - a.tokens)

function figureOf(node: SpendNode, measure: SpendMeasure): string {
  const tokens = `${countIn(node, node.tokens)} tokens`
  if (measure === 'tokens') return tokens
  return node.estimated_cost_usd === null ? `no estimate for ${tokens}` : cost(node)
}

const origins = ORIGINS.filter(([origin]) => runRecords.some((record) => record.origin === origin))

export function Spend() {
  const [{ 'spend of': wantedOrigin, 'spend by': wantedMeasure }, set] = useSettings('spend of', 'spend by')
  const [origin] = origins.find(([each]) => each === wantedOrigin) ?? origins[0] ?? ['live']
  const root = useMemo(() => spendTree(origin), [origin])
  const hasCost = origin !== 'mock' && Boolean(root.estimated_cost_usd)
  const wantsCost = wantedMeasure ? wantedMeasure === 'cost' : !isMostlyUnpriced(runExpense)
  const measure = hasCost && wantsCost ? 'cost' : 'tokens'
  const measures: Option[] = [
    ['cost', origin === 'live' ? 'by cost' : 'by would-be cost'],
    ['tokens', 'by tokens'],
  ]
  return (
    <>
      <div class="toolbar">
        {hasCost && (
          <ButtonRow label="Measure" options={measures} value={measure} onChange={(by) => set({ 'spend by': by })} />
        )}
        {(origins.length > 1 || origin !== 'live') && (
          <ButtonRow label="Calls" options={origins} value={origin} onChange={(of) => set({ 'spend of': of })} />
        )}
        {measure === 'cost' && root.cost_status !== 'complete' && (
          <span class="incomplete">What has no price takes no room here; see it by tokens.</span>
        )}
      </div>
      <Icicle root={root} measure={measure} />
    </>
  )
}

/** The nodes that the keys lead through, as far as they exist. */
function pathTo(root: SpendNode, keys: unknown): SpendNode[] {
  const path = [root]
  for (const key of Array.isArray(keys) ? keys : []) {
    const next = path
      .at(-1)
      ?.children()
      .find((child) => child.key === key)
    if (!next) break
    path.push(next)
  }
  return path
}

function Icicle({ root, measure }: { root: SpendNode; measure: SpendMeasure }) {
  const [{ 'spend in': keys }, set] = useSettings('spend in')
  const path = pathTo(root, tryParse(keys))
  const crumbs = useRef<HTMLElement>(null)
  const node = path.at(-1) ?? root
  const children = useMemo(() => ranked(node, measure), [node, measure])
  const whole = sizeOf(node, measure)
  const open = (next: SpendNode[]) => {
    const opened = next.slice(1).map(({ key }) => key)
    set({ 'spend in': opened.length > 0 ? JSON.stringify(opened) : '', 'spend shown': '', at: 'spend' })
    // The button that was pressed is about to go.
    crumbs.current?.focus({ preventScroll: true })
  }
  return (
    <>
      <nav class="crumbs" aria-label="Opened" tabIndex={-1} ref={crumbs}>
        {path.slice(0, -1).map((each, at) => (
          <button key={at} type="button" class="link" onClick={() => open(path.slice(0, at + 1))}>
            {each.name}
          </button>
        ))}
        <b>
          {node.name}: {figureOf(node, measure)}
        </b>
      </nav>
      <Blocks path={path} whole={whole} depth={1} measure={measure} open={open} />
      <p class="legend">
        {LEVELS.map(([level, label]) => (
          <span key={level} class={`level-${level}`}>
            {label}
          </span>
        ))}
      </p>
      <List name="spend" items={children} size={6}>
        {(child) => (
          <div class={`ranked level-${child.level}`}>
            {child.level === 'part' ? (
              <span>{child.name}</span>
            ) : (
              <button type="button" class="link" onClick={() => open([...path, child])}>
                {child.name}
              </button>
            )}
            <span>{figureOf(child, measure)}</span>
            <span class="muted">
              {sizeOf(child, measure) > 0 && percent(Math.min(1, sizeOf(child, measure) / whole))}
            </span>
            <i style={{ width: share(sizeOf(child, measure), whole) }} />
          </div>
        )}
      </List>
    </>
  )
}

interface BlocksProps {
  path: SpendNode[]
  /** The size of the opened node. */
  whole: number
  depth: number
  measure: SpendMeasure
  open(path: SpendNode[]): void
}

/** The children of the last node of `path`, side by side, each above its own. The list below serves the keyboard. */
function Blocks(props: BlocksProps) {
  const { path, whole, depth, measure, open } = props
  const parent = path.at(-1)
  if (!parent || depth > DEEPEST) return null
  const children = ranked(parent, measure).filter((child) => sizeOf(child, measure) > 0)
  const wide = children.filter((child) => sizeOf(child, measure) >= whole * THINNEST)
  const others = children.length - wide.length
  const smaller = `${integer(others)} smaller`
  return (
    <div class="blocks">
      {wide.map((child) => (
        <div key={child.key} style={{ width: share(sizeOf(child, measure), sizeOf(parent, measure)) }}>
          <Block
            kind={`level-${child.level}`}
            name={child.name}
            title={`${child.name}: ${figureOf(child, measure)}`}
            onClick={() => open(child.level === 'part' ? path : [...path, child])}
          />
          <Blocks {...props} path={[...path, child]} depth={depth + 1} />
        </div>
      ))}
      {others > 0 && <Block kind="others" name={smaller} title={smaller} onClick={() => open(path)} />}
    </div>
  )
}

function Block({ kind, name, title, onClick }: { kind: string; name: string; title: string; onClick(): void }) {
  return (
    <button type="button" tabIndex={-1} class={`block ${kind}`} title={title} onClick={onClick}>
      <span>
        <bdi>{name}</bdi>
      </span>
    </button>
  )
}
