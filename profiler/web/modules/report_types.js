// The JSON that export/page_data.cpp writes into the page. Large tables are stored by column.
// A list "by weight" has one entry for each of `Report.weights`. All text is printable already.

/**
 * @typedef {object} Report
 * @property {string} title
 * @property {string} method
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
 * @property {{tracks: Track[], omitted: number}} timeline
 * @property {Frames} frames
 */

/**
 * @typedef {object} Weight
 * @property {string} name
 * @property {string} title
 * @property {"nanoseconds" | "bytes" | "count"} unit
 * @property {number} scale Stored numbers are this many times the true ones.
 * @property {string} byFunction How well it is known: "exact", "sampled" or "estimated".
 * @property {string} byStack The same, or "absent".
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
 * @property {number[]} lastLines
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
 * @property {{line: number, costs: number[], hits?: number}[]} measured Costs are by weight.
 */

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

/** @typedef {{text: string, tone: string, share?: number, function?: number, line?: number}} Cell */

/**
 * @typedef {object} Track Spans are ordered by start, and nest.
 * @property {string} name
 * @property {string} kind
 * @property {number[]} starts
 * @property {number[]} durations
 * @property {number[]} depths
 * @property {number[]} subjects Functions, or indices into `names` if there are any.
 * @property {string[]} [names]
 */

/**
 * @typedef {object} Frames A point is a frame, or the slowest of several. They are ordered by start.
 * @property {number} count Of frames.
 * @property {string[]} workerNames
 * @property {number[]} workers By point, as are the next four.
 * @property {number[]} indices
 * @property {boolean[]} marked
 * @property {number[]} starts
 * @property {number[]} durations
 * @property {Column[]} columns The program's metrics, then the system's readings.
 * @property {{starts: number[], durations: number[]}} pauses
 * @property {FrameTree[]} trees Of the slowest points.
 */

/** @typedef {{name: string, unit: string, isSystem: boolean, values: (number | null)[]}} Column */

/**
 * @typedef {object} FrameTree
 * @property {number} point
 * @property {number[]} parents
 * @property {number[]} functions
 * @property {number[][]} costs By weight, each node's own.
 */

export {};
