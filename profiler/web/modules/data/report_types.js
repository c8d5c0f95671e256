// The JSON that export/page_data.cpp writes into the page. Large tables are stored by column.
// A list "by weight" has one entry for each of `Report.weights`. All text is printable already.

/**
 * @typedef {object} Report
 * @property {string} title
 * @property {string} method
 * @property {string} [base] The title of a diff's base.
 * @property {number} origin When time 0 was, in milliseconds since the Unix epoch; 0 if unknown.
 * @property {Range} covers What the stacks cover, if a range of time was asked for.
 * @property {{title: string, value: string, detail: string}[]} figures
 * @property {{warning: boolean, text: string}[]} notes
 * @property {(Place & {text: string})[]} findings The largest few.
 * @property {Heap} [heap]
 * @property {Weight[]} weights The first is the one to start with.
 * @property {Functions} functions
 * @property {{parents: number[], functions: number[]}} tree A node comes after its parent.
 * @property {Costs[]} costs By weight.
 * @property {Costs[]} [baseCosts] Those of a diff's base.
 * @property {SourceFile[]} files
 * @property {Section[]} sections
 * @property {Calls} calls
 * @property {Run[]} runs The slowest runs of zones, slowest first.
 * @property {Moments} timeline
 * @property {Frames} frames
 */

/** @typedef {[number, number]} Range A start and an end, in nanoseconds. */

/**
 * @typedef {object} Weight
 * @property {string} name
 * @property {string} title
 * @property {"nanoseconds" | "bytes" | "count"} unit
 * @property {number} scale Stored numbers are this many times the true ones.
 * @property {string} byFunction How well it is known: "exact", "sampled" or "estimated".
 * @property {string} byStack The same, or "absent".
 * @property {number} sample How much of it one sample stands for; 0 unless it is sampled by ticks.
 * @property {number} baseSample The same in a diff's base.
 * @property {Pattern[]} hotPaths
 * @property {Pattern[]} suffixes
 */

/**
 * @typedef {object} Functions
 * @property {string[]} names
 * @property {string[]} places What follows the name in a label, such as "app.lua:12".
 * @property {string[]} kinds
 * @property {number[]} files Indices into `Report.files`, or -1.
 * @property {number[]} firstLines
 */

/**
 * @typedef {object} Calls Pairs of a caller and a callee. Cutting the tree leaves them whole.
 * @property {number[]} callers
 * @property {number[]} callees
 * @property {number[]} counts
 * @property {string} accuracy Of the counts.
 * @property {number[][]} totals By weight, the callee's total under that caller.
 */

/**
 * @typedef {object} Costs
 * @property {number} whole
 * @property {number[]} nodes Each node's own cost.
 * @property {number[]} self By function.
 * @property {number[]} total By function.
 */

/** @typedef {{amount: number, stacks: number, functions: number[], gaps: boolean[]}} Pattern */

/**
 * @typedef {object} SourceFile
 * @property {string} name
 * @property {string[]} text Its lines; none if the text was not to be had.
 * @property {MeasuredLine[]} measured
 */

/** @typedef {{line: number, function: number, costs: number[], hits?: number}} MeasuredLine */

/** @typedef {{file: number, line: number}} Place `file` is an index into `Report.files`. */

/**
 * @typedef {object} Heap
 * @property {number} bytes
 * @property {number} count
 * @property {boolean} estimated
 * @property {HeapRow[]} holders
 * @property {(HeapRow & {parent: number})[]} groups A tree, in which each comes after its parent.
 * @property {(HeapRow & {own: number})[]} classes The largest of `allClasses`.
 * @property {number} allClasses
 */

/**
 * @typedef {object} HeapRow For a group or a class, the paths and place are its largest object's.
 * @property {string} name
 * @property {string} type
 * @property {number} count
 * @property {number} retained
 * @property {{text: string, root: string}[]} paths
 * @property {Place} [place]
 * @property {{name: string, count: number, bytes: number}[]} [holds] Only for a holder.
 * @property {(Place & {bytes: number})[]} [lines] Where that was allocated.
 */

/** @typedef {{title: string, blocks: Block[]}} Section A terminal view, as tables. */

/**
 * @typedef {object} Block
 * @property {string} [title] Of a heading.
 * @property {string} [text] A heading's remark, or a line of text.
 * @property {{title: string, left: boolean}[]} [columns]
 * @property {Cell[][]} [rows]
 */

/**
 * @typedef {object} Cell
 * @property {string} text
 * @property {string} tone
 * @property {number} [share]
 * @property {number} [function]
 * @property {number} [line]
 * @property {Range} [span]
 */

/**
 * @typedef {object} Moments
 * @property {Track[]} tracks
 * @property {number} omitted Spans that the page has no room for.
 * @property {number} dropped Events that the ring had no room for.
 * @property {number} ringStart When its oldest event was.
 * @property {boolean} hasOutline Whether the time before that has samples and pauses.
 * @property {{ends: number[], times: number[], nodes: number[]}} samples
 */

/**
 * @typedef {object} Track Spans are ordered by start, and nest.
 * @property {string} name
 * @property {string} kind
 * @property {number[]} starts
 * @property {number[]} durations
 * @property {number[]} depths
 * @property {number[]} subjects Functions, or indices into `names` if there are any.
 * @property {string[]} [names]
 * @property {number[]} cut The spans whose end was not seen.
 */

/**
 * @typedef {object} Frames A point is a frame, or the slowest of several. They are ordered by start.
 * @property {number} count Of frames.
 * @property {Lane[]} lanes
 * @property {number[]} restarts When a lane's program started again.
 * @property {number[]} workers Lanes. By point, as are the next five.
 * @property {boolean[]} gaps Whether nothing was recorded just before it.
 * @property {number[]} indices
 * @property {boolean[]} marked
 * @property {number[]} starts
 * @property {number[]} durations
 * @property {Column[]} columns The program's metrics, then the system's readings.
 * @property {{name: string, last: number | null}[]} unplotted The metrics that have no column.
 * @property {{starts: number[], durations: number[]}} pauses
 * @property {ListedFrame[]} slowest The first few of each lane.
 * @property {ListedFrame[]} busiest The same, by CPU time.
 * @property {(Tree & {lane: number, from: number, to: number})[]} trees Of the slowest frames.
 * @property {(Tree & {from: number, to: number})[]} [stretches] Sums that together have all
 *   frames, if `trees` does not.
 */

/** @typedef {{name: string, process: number}} Lane A worker. `process` is 0 if the name is enough. */

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} unit
 * @property {boolean} isSystem
 * @property {(number | null)[]} values By point, the last.
 * @property {(number | null)[]} [least] Only if a point stands for several frames.
 * @property {(number | null)[]} [greatest]
 */

/**
 * @typedef {object} FrameMark
 * @property {number} lane
 * @property {number} index
 * @property {boolean} marked
 * @property {number} start
 * @property {number} duration
 */

/** @typedef {FrameMark & {cpu: number, metrics: {name: string, value: number}[]}} ListedFrame */

/**
 * @typedef {object} Tree
 * @property {number[]} parents
 * @property {number[]} functions
 * @property {number[][]} costs By weight, each node's own. A run has only wall time.
 */

/**
 * @typedef {object} RunFigures
 * @property {number} zone
 * @property {string} text
 * @property {number} start
 * @property {number} duration
 * @property {number} running
 * @property {number} collecting
 * @property {number} suspended
 * @property {number} heldUp Of that, while another run hogged the loop.
 * @property {number} function Where it spent most, as are the next two.
 * @property {number} line
 * @property {string} place
 */

/** @typedef {RunFigures & Tree} Run */

export {};
