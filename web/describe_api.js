// Turns quern.d.ts into the lists that the editor completes from: see src/editor/script_api.ts.
import ts from "typescript";

export function describeApi(file) {
  const program = ts.createProgram([file], { lib: ["lib.es5.d.ts"], types: [], strict: true });
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(file);

  const ours = (symbol) => symbol.declarations?.[0]?.getSourceFile() === source;
  const typeOf = (symbol) => checker.getNonNullableType(checker.getTypeOfSymbol(symbol));
  const alternatives = (type) => (type.isUnion() ? type.types : [type]);
  const distinct = (symbols) => [
    ...new Map(symbols.map((symbol) => [symbol.name, symbol])).values(),
  ];

  /** The named properties of a type, or of its items if it is an array. */
  function propertiesOf(type) {
    return alternatives(type).flatMap((one) =>
      checker.isArrayType(one)
        ? propertiesOf(checker.getTypeArguments(one)[0])
        : one.getProperties().filter((symbol) => ours(symbol) && !symbol.name.startsWith("__")),
    );
  }

  function describe(symbol) {
    const type = typeOf(symbol);
    const calls = type.getCallSignatures();
    const parameters = calls[0]?.parameters.map(
      ({ name, valueDeclaration }) => name + (valueDeclaration.questionToken ? "?" : ""),
    );
    // A function's members are its options. Those of its last overload are the most general.
    const inner =
      calls.length > 0
        ? calls
            .at(-1)
            .parameters.filter(({ name }) => /^(options|buckets)$/.test(name))
            .map(typeOf)
        : [type];
    return {
      name: symbol.name,
      doc: ts.displayPartsToString(symbol.getDocumentationComment(checker)),
      call: parameters && `(${parameters.join(", ")})`,
      members: distinct(inner.flatMap(propertiesOf)).map(describe),
      words: alternatives(type).flatMap((one) => (one.isStringLiteral() ? one.value : [])),
    };
  }

  const inScope = (flags) => checker.getSymbolsInScope(source, flags).filter(ours);
  const [namespace] = inScope(ts.SymbolFlags.Namespace);
  const membersOf = (...names) => {
    const types = names.map((name) => checker.getDeclaredTypeOfSymbol(namespace.exports.get(name)));
    return distinct(types.flatMap(propertiesOf).reverse()).map(describe);
  };
  return {
    globals: inScope(ts.SymbolFlags.Function | ts.SymbolFlags.Variable).map(describe),
    methods: membersOf("EventCollection"),
    fields: membersOf("Event", "Profile", "Joined", "Group"),
  };
}
