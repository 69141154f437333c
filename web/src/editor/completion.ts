// Completes the script API, and the names in this store.

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";

import { store } from "../data/store";
import { compact } from "../format";
import {
  fields,
  globalAtEnd,
  globals,
  type Member,
  memberAtEnd,
  methods,
  named,
} from "./script_api";

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

const offer = (members: Member[]): Completion[] =>
  members.map(({ name, call, doc }) => ({ label: name, detail: call, info: doc || undefined }));

const textBefore = (state: EditorState, end: number) => state.sliceDoc(Math.max(0, end - 200), end);

const eventNames = (): Completion[] =>
  (store.value?.event_names ?? []).map(({ name, count }) => ({
    label: name,
    detail: `event, ${compact(count)}`,
    boost: 1,
  }));

/** The properties of the record that `owner` ends with, as far as its name and the script tell. */
function properties(state: EditorState, owner: string): Completion[] {
  const script = state.doc.toString();
  const onlyPeople = script.includes("People(") && !script.includes("Events(");
  const ofProfile =
    onlyPeople || (script.includes("People(") && /\b(user|profile)\??\.?$/.test(owner));
  const list = store.value?.[ofProfile ? "profile_properties" : "event_properties"] ?? [];
  return list.map(({ name, types }) => ({
    label: name,
    detail: Object.keys(types).join(", "),
  }));
}

function paths(state: EditorState): Completion[] {
  const owners = /\bjoin\(\s*[\w$]/.test(state.doc.toString()) ? ["event.", "user."] : [""];
  return owners.flatMap((owner) => [
    ...["name", "time", "distinct_id"].map((field) => ({ label: owner + field })),
    ...properties(state, owner).map((property) => ({
      ...property,
      label: `${owner}properties.${property.label}`,
    })),
  ]);
}

/** The option, or the function, that the array or object at `node` is written for. */
function ownerOf(state: EditorState, node: SyntaxNode): Member | undefined {
  const { parent } = node;
  if (parent?.name === "ArgList") return memberAtEnd(textBefore(state, parent.from));
  if (parent?.name === "ArrayExpression") return ownerOf(state, parent);
  if (parent?.name !== "Property") return undefined;
  const key = parent.firstChild!;
  return named(ownerOf(state, parent.parent!)?.members, state.sliceDoc(key.from, key.to));
}

function choicesInString(state: EditorState, node: SyntaxNode): Completion[] {
  const before = textBefore(state, node.from);
  const indexed = before.match(/^([^]*)properties(\?\.)?\[\s*$/);
  if (indexed) return properties(state, indexed[1]);
  if (/\.name\s*[!=]==?\s*$/.test(before)) return eventNames();
  const owner = ownerOf(state, node);
  if (owner?.words.length) return owner.words.map((label) => ({ label }));
  if (owner?.name === "event" || owner?.members.some(({ name }) => name === "event"))
    return eventNames();
  if (owner?.call) return paths(state);
  return [...eventNames(), ...(owner ? properties(state, "") : paths(state))];
}

function completeString(
  { state, pos }: CompletionContext,
  node: SyntaxNode,
): CompletionResult | null {
  const quote = state.sliceDoc(node.from, node.from + 1);
  if (pos === node.to && pos > node.from + 1 && state.sliceDoc(pos - 1, pos) === quote) return null;
  const escaped = (text: string) =>
    JSON.stringify(text)
      .slice(1, -1)
      .replaceAll("'", quote === "'" ? "\\'" : "'");
  const options = choicesInString(state, node).map((choice) => ({
    ...choice,
    apply: escaped(choice.label),
  }));
  return { from: node.from + 1, options, validFor: /^[^"'\\]*$/ };
}

/** Writes a name that cannot follow a dot in brackets instead. */
function afterDot(property: Completion): Completion {
  if (IDENTIFIER.test(property.label)) return property;
  return {
    ...property,
    apply(view, _completion, from, to) {
      const start = view.state.sliceDoc(from - 2, from) === "?." ? from : from - 1;
      const insert = `[${JSON.stringify(property.label)}]`;
      view.dispatch({
        changes: { from: start, to, insert },
        selection: { anchor: start + insert.length },
      });
    },
  };
}

function choicesAfterDot(state: EditorState, owner: string): Completion[] {
  if (/\bproperties$/.test(owner))
    return properties(state, owner.slice(0, -"properties".length)).map(afterDot);
  if (/(^|[^\w$])\d+$/.test(owner)) return [];
  const global = globalAtEnd(owner);
  if (global && !global.call) return offer(global.members);
  if (owner.endsWith(")")) return offer(methods);
  return [...offer(fields).map((field) => ({ ...field, boost: 1 })), ...offer(methods)];
}

export function completeScript(context: CompletionContext): CompletionResult | null {
  const { state, pos, explicit } = context;
  const node = syntaxTree(state).resolveInner(pos, -1);
  if (node.name === "String") return completeString(context, node);
  if (/Comment|RegExp|TemplateString|VariableDefinition/.test(node.name)) return null;
  const { from } = context.matchBefore(/[\w$]*/)!;
  const result = (options: Completion[]) => ({ from, options, validFor: /^[\w$]*$/ });
  const before = textBefore(state, from);
  if (/(?<!\.)\.$/.test(before))
    return result(choicesAfterDot(state, before.replace(/\s*\??\.$/, "")));
  if (from === pos && !explicit) return null;
  const object = node.name === "PropertyDefinition" ? node.parent!.parent! : node;
  if (object.name !== "ObjectExpression") return result(offer(globals));
  const options = ownerOf(state, object)?.members ?? [];
  return result(offer(options).map((option) => ({ ...option, apply: `${option.label}: ` })));
}

export const hoverDocs = hoverTooltip(({ state }, pos, side) => {
  const node = syntaxTree(state).resolveInner(pos, side);
  const member =
    node.name === "PropertyDefinition"
      ? ownerOf(state, node)
      : /^(Variable|Property)Name$/.test(node.name) && memberAtEnd(textBefore(state, node.to));
  if (!member || !member.doc) return null;
  const dom = document.createElement("div");
  dom.className = "hover-doc";
  dom.append(
    Object.assign(document.createElement("code"), {
      textContent: member.name + (member.call ?? ""),
    }),
    member.doc,
  );
  return { pos: node.from, end: node.to, create: () => ({ dom }) };
});
