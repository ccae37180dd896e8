import { ensure } from '../../../core/collections.js';
import { flagsIn, isUpToInstall } from '../../../core/go-conditions.js';
import type {
  ApiType,
  FixedId,
  Flag,
  GoPosition,
  ProtobufClient,
  Request,
  Site,
  Unresolved,
} from '../../../core/go.js';
import type { Interpreter } from '../interpreter.js';
import { positionOf, type Syntax } from '../syntax.js';
import { type AbstractObject, type CallSite, conditionsOf, type Probe, type Scheme, type Value } from '../values.js';

export const at = ({ unit, node }: CallSite): GoPosition => positionOf(unit, node);

/** One call of a function or method of another module. */
export interface Call {
  package?: string;
  name: string;
  receiver?: AbstractObject;
  values: Value[];
  callSite: CallSite;
}

/** What a call returns; nothing if it is not one that this part knows. */
export type Handler = (call: Call, run: Run) => Value | undefined;

/** A use of a Go type that needs it in a scheme, or the registration of a package or type. */
export interface SchemeEvent extends Site {
  isRunning: boolean;
  /** Unset if the source does not tell. */
  scheme?: Scheme;
}

/** All that is learnt of one binary while it is run. */
export class Run {
  readonly interpreter: Interpreter;
  readonly requests: Request[] = [];
  readonly unresolved: Unresolved[] = [];
  readonly protobufClients: ProtobufClient[] = [];
  readonly ids: (Omit<FixedId, 'id'> & { holder: AbstractObject; name: string })[] = [];
  readonly typeUses: (SchemeEvent & { type: ApiType })[] = [];
  readonly registrations: (SchemeEvent & { package: string; node?: Syntax })[] = [];
  /** The options that each manager was made with. */
  readonly managers: Value[] = [];
  readonly flags: Flag[] = [];
  /** Whether a cache is made apart from a manager's. */
  hasOwnCache = false;
  hasNamespacedClient = false;
  readonly subcommands = new Set<AbstractObject>();
  /** What runs after start-up. */
  readonly later: (() => void)[] = [];
  /** Calls of the functions that were taken as values, for those that nothing is seen to call. */
  readonly last = new Map<Syntax, () => void>();
  /** The words that select the running subcommand. */
  command?: string;
  onlyIf?: string;
  /** Whether start-up is over, and controllers run. */
  isRunning = false;
  /** The probe whose answer led to the running task. */
  #guard: Probe | undefined;
  readonly #flagsIn = new Map<string, Flag[]>();
  readonly #upToInstall = new Map<string, boolean>();

  constructor(interpreter: Interpreter) {
    this.interpreter = interpreter;
  }

  site(callSite: CallSite): Site {
    const branches = conditionsOf(this.interpreter.heap.branch).filter(
      ({ isDoubtful, condition = '' }) => !this.isRunning || isDoubtful || this.#isUpToInstall(condition),
    );
    const conditions = [this.onlyIf, ...branches.reverse().map(({ condition }) => condition)];
    const onlyIf = conditions.filter(Boolean).join(' && ') || undefined;
    const flags = onlyIf === undefined ? [] : ensure(this.#flagsIn, onlyIf, () => flagsIn(this.flags, onlyIf));
    const excuse = this.interpreter.tolerance ?? this.interpreter.guard ?? this.#guard;
    const [command, ...nestedCommands] = this.command?.split(' ') ?? [];
    return {
      at: at(callSite),
      command,
      ...(nestedCommands.length > 0 && { nestedCommands }),
      onlyIf,
      excuse,
      optIn: this.interpreter.optIn,
      ...(flags.length > 0 && { flags }),
    };
  }

  #isUpToInstall(condition: string): boolean {
    return ensure(this.#upToInstall, condition, () => isUpToInstall(this.flags, condition));
  }

  /** A task for after start-up, which stays with the subcommand and the condition that led to it. */
  asRunning(callSite: CallSite, task: () => unknown): () => void {
    const { command } = this;
    const { onlyIf } = this.site(callSite);
    const guard = this.interpreter.guard ?? this.#guard;
    return () => {
      if (command !== this.command || guard !== this.#guard) this.interpreter.forgetSummaries();
      this.#guard = guard;
      Object.assign(this, { command, onlyIf, isRunning: true });
      task();
    };
  }

  afterStartUp(callSite: CallSite, task: () => unknown): void {
    this.later.push(this.asRunning(callSite, task));
  }

  /** Of several kinds, the program may pass some over: what it asks for each is not sure. */
  forEachOf(types: readonly ApiType[], use: (type: ApiType) => void): void {
    const outer = this.onlyIf;
    for (const type of types) {
      if (types.length > 1)
        this.onlyIf = [outer, `this is reached for ${type.kind ?? type.resource}`].filter(Boolean).join(' && ');
      use(type);
    }
    this.onlyIf = outer;
  }

  giveUp(callSite: CallSite, reason: string): void {
    this.unresolved.push({ at: at(callSite), reason });
  }
}
