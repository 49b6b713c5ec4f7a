using System.Collections.Generic;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

/// <summary>
/// Tells a binding from a guess. Roslyn binds what it can around a missing type, so it may pick an overload that the
/// real build would not, and go on with that overload's types.
/// </summary>
sealed class Guesses(SemanticModel model)
{
    readonly Dictionary<SyntaxNode, bool> known = [];

    /// <summary>The method or constructor that a call surely means.</summary>
    public IMethodSymbol? Target(SyntaxNode call) =>
        model.GetSymbolInfo(call).Symbol is IMethodSymbol chosen && !IsGuess(call) ? chosen : null;

    /// <summary>Whether an expression's meaning or type comes from a guess.</summary>
    public bool IsGuess(SyntaxNode? node)
    {
        // The entry is false while it is worked out, since a lambda's parameter and its call each hang on the other.
        if (node is not null && known.TryAdd(node, false))
        {
            known[node] = Decide(node);
        }
        return node is not null && known[node];
    }

    bool Decide(SyntaxNode node) => node switch
    {
        InvocationExpressionSyntax call =>
            IsGuess(Receiver(call.Expression)) || IsUnsure(call, call.Expression, call.ArgumentList),
        BaseObjectCreationExpressionSyntax creation => IsUnsure(node, node, creation.ArgumentList)
            || creation is ImplicitObjectCreationExpressionSyntax && IsGuess(CallOf(node)),
        ConstructorInitializerSyntax initializer => IsUnsure(node, node, initializer.ArgumentList),
        PrimaryConstructorBaseTypeSyntax parent => IsUnsure(node, node, parent.ArgumentList),
        MemberAccessExpressionSyntax or MemberBindingExpressionSyntax => IsGuess(Receiver(node)),
        ParenthesizedExpressionSyntax inner => IsGuess(inner.Expression),
        AwaitExpressionSyntax awaited => IsGuess(awaited.Expression),
        IdentifierNameSyntax => model.GetSymbolInfo(node).Symbol is (ILocalSymbol or IParameterSymbol) and var variable
            && variable.DeclaringSyntaxReferences is [var written]
            && written.SyntaxTree == model.SyntaxTree
            && IsGuess(SourceOfType(written.GetSyntax())),
        _ => false,
    };

    bool IsUnsure(SyntaxNode call, SyntaxNode name, BaseArgumentListSyntax? list)
    {
        if (model.GetSymbolInfo(call).Symbol is not IMethodSymbol chosen)
        {
            return true;
        }
        var arguments = list?.Arguments.Select(argument => argument.Expression).ToList() ?? [];
        // A missing base type may have a method of that name, which would come before an extension method.
        if (chosen.MethodKind == MethodKind.ReducedExtension
            && (!IsKnown(chosen.ReceiverType) || Receiver(name) is { } receiver && !IsKnown(TypeOf(receiver))))
        {
            return true;
        }
        var namesakes = chosen.MethodKind == MethodKind.Constructor
            ? chosen.ContainingType.InstanceConstructors
            : model.GetMemberGroup(name).OfType<IMethodSymbol>();
        var fitting = namesakes.Where(method => Takes(method, arguments.Count)).ToList();
        if (fitting.Count < 2 || FitsExactly(chosen, arguments))
        {
            return false;
        }
        return arguments.Any(IsDoubtful) || fitting.Any(method => method.Parameters.Any(it => HoldsMissing(it.Type)));
    }

    bool FitsExactly(IMethodSymbol method, List<ExpressionSyntax> arguments) =>
        !method.IsGenericMethod
        && method.Parameters.Length == arguments.Count
        && arguments.Zip(method.Parameters).All(pair =>
            SymbolEqualityComparer.Default.Equals(TypeOf(pair.First), pair.Second.Type) && !IsGuess(pair.First));

    bool IsDoubtful(ExpressionSyntax argument) => argument is AnonymousFunctionExpressionSyntax function
        ? function.ExpressionBody is { } value && TypeOf(value) is { } result && !IsKnown(result)
        : IsGuess(argument) || TypeOf(argument) is { } type && !IsKnown(type);

    ITypeSymbol? TypeOf(SyntaxNode expression) => model.GetTypeInfo(expression).Type;

    /// <summary>The expression that gives its type to a variable whose type is not written.</summary>
    static SyntaxNode? SourceOfType(SyntaxNode declaration) => declaration switch
    {
        VariableDeclaratorSyntax { Parent: VariableDeclarationSyntax { Type.IsVar: true } } variable =>
            variable.Initializer?.Value,
        ForEachStatementSyntax { Type.IsVar: true } loop => loop.Expression,
        ParameterSyntax { Type: null } => CallOf(declaration.FirstAncestorOrSelf<LambdaExpressionSyntax>()),
        _ => null,
    };

    public static SyntaxNode? CallOf(SyntaxNode? argument) => (argument?.Parent as ArgumentSyntax)?.Parent?.Parent;

    static SyntaxNode? Receiver(SyntaxNode name) => name switch
    {
        MemberAccessExpressionSyntax member => member.Expression,
        MemberBindingExpressionSyntax => name.Ancestors()
            .OfType<ConditionalAccessExpressionSyntax>()
            .First(access => access.WhenNotNull.Span.Contains(name.Span))
            .Expression,
        _ => null,
    };

    static bool Takes(IMethodSymbol method, int arguments) =>
        arguments >= method.Parameters.Count(parameter => !parameter.IsOptional && !parameter.IsParams)
        && (arguments <= method.Parameters.Length || method.Parameters.Any(parameter => parameter.IsParams));

    static bool IsKnown(ITypeSymbol? type) =>
        type is null
        || !HoldsMissing(type) && IsKnown(type.BaseType) && !type.AllInterfaces.Any(it => it is IErrorTypeSymbol);

    static bool HoldsMissing(ITypeSymbol type) => type switch
    {
        IErrorTypeSymbol => true,
        IArrayTypeSymbol array => HoldsMissing(array.ElementType),
        INamedTypeSymbol named => named.TypeArguments.Any(HoldsMissing),
        _ => false,
    };
}
