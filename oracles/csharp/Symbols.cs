using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

/// <summary>Spells Roslyn's symbols as SCIP's. An overload is told by its place among its namesakes.</summary>
static class Symbols
{
    /// <summary>Null for what the index does not hold, such as a namespace or a missing type.</summary>
    public static string? Spell(ISymbol? symbol) => symbol is null ? null : Declared(symbol) switch
    {
        IErrorTypeSymbol => null,
        { ContainingType: IErrorTypeSymbol or { IsAnonymousType: true } or { IsTupleType: true } } => null,
        INamedTypeSymbol { IsAnonymousType: false } type => Owner(type) + Escape(type.MetadataName) + "#",
        // What the compiler supplies stands for the type that gives rise to it.
        IMethodSymbol { MethodKind: MethodKind.Constructor, IsImplicitlyDeclared: true } made =>
            Spell(made.ContainingType),
        IMethodSymbol { MethodKind: MethodKind.LocalFunction } local =>
            $"{Owner(local)}{Escape($"{local.Name}@{FileName(local)}:{Start(local)}")}().",
        IMethodSymbol { MethodKind: not MethodKind.AnonymousFunction, ContainingType: not null } method =>
            $"{Owner(method)}{Escape(method.Name)}({Place(method)}).",
        (IPropertySymbol or IFieldSymbol or IEventSymbol) and { ContainingType: not null } member =>
            $"{Owner(member)}{Escape(member.Name + Place(member))}.",
        ILocalSymbol or IParameterSymbol or IRangeVariableSymbol when symbol.Locations is [{ IsInSource: true }, ..] =>
            $"local {Start(symbol)}",
        _ => null,
    };

    /// <summary>The bases that a type names, or the members that a member overrides or implements.</summary>
    public static IEnumerable<ISymbol> Implemented(ISymbol symbol)
    {
        if (symbol is INamedTypeSymbol type)
        {
            return type.Interfaces.Prepend(type.BaseType).OfType<ISymbol>();
        }
        if (symbol is not (IMethodSymbol or IPropertySymbol or IEventSymbol) || symbol.ContainingType is not { } owner)
        {
            return [];
        }
        var overridden = new List<ISymbol>();
        for (var above = Overridden(symbol); above is not null; above = Overridden(above))
        {
            overridden.Add(above);
        }
        var own = overridden.Append(symbol).ToHashSet(SymbolEqualityComparer.Default);
        return overridden.Concat(owner.AllInterfaces
            .SelectMany(contract => contract.GetMembers(symbol.Name.Split('.')[^1]))
            .Where(member => owner.FindImplementationForInterfaceMember(member) is { } found && own.Contains(found)));
    }

    /// <summary>As it is written: without type arguments, and an extension method with its first parameter.</summary>
    static ISymbol Declared(ISymbol symbol) => symbol switch
    {
        IAliasSymbol alias => Declared(alias.Target),
        IMethodSymbol { ReducedFrom: { } whole } => Declared(whole),
        IMethodSymbol { PartialDefinitionPart: { } head } => head.OriginalDefinition,
        IPropertySymbol { PartialDefinitionPart: { } head } => head.OriginalDefinition,
        _ => symbol.OriginalDefinition,
    };

    static ISymbol? Overridden(ISymbol symbol) => symbol switch
    {
        IMethodSymbol method => method.OverriddenMethod,
        IPropertySymbol property => property.OverriddenProperty,
        IEventSymbol raised => raised.OverriddenEvent,
        _ => null,
    };

    static string Owner(ISymbol symbol)
    {
        if (symbol.ContainingType is { } type)
        {
            return Spell(type) ?? "";
        }
        return $"roslyn . {symbol.ContainingAssembly.Name.Replace(" ", "  ")} . {Names(symbol.ContainingNamespace)}";
    }

    static string Names(INamespaceSymbol? space) =>
        space is { IsGlobalNamespace: false } ? $"{Names(space.ContainingNamespace)}{Escape(space.Name)}/" : "";

    static string Place(ISymbol member)
    {
        int place = member.ContainingType.GetMembers(member.Name).IndexOf(member, 0, SymbolEqualityComparer.Default);
        return place > 0 ? $"+{place}" : "";
    }

    static string? FileName(ISymbol symbol) => Path.GetFileName(symbol.Locations[0].SourceTree?.FilePath);

    static int Start(ISymbol symbol) => symbol.Locations[0].SourceSpan.Start;

    static string Escape(string name) =>
        name != "" && name.All(c => char.IsAsciiLetterOrDigit(c) || c == '_') ? name : $"`{name.Replace("`", "``")}`";

    /// <summary>A type's primary constructor, which is declared at the type's own name.</summary>
    public static IMethodSymbol? PrimaryConstructor(ISymbol symbol, SyntaxNode declaration) =>
        symbol is INamedTypeSymbol type && declaration is TypeDeclarationSyntax { ParameterList: not null }
            ? type.InstanceConstructors.FirstOrDefault(
                constructor => constructor.DeclaringSyntaxReferences.Any(written => written.GetSyntax() == declaration))
            : null;
}
