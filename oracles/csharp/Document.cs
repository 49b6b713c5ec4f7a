using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

/// <summary>
/// Lists what a file defines and what each name in it means. The name after <c>new</c> means the constructor, and so do
/// <c>this</c>, <c>base</c> and a <c>new</c> without a name.
/// </summary>
sealed class Document(SemanticModel model)
{
    public sealed record Result(byte[] Encoded, int Calls, int BoundCalls);

    readonly Guesses guesses = new(model);
    readonly List<byte[]> fields = [];
    /// <summary>The names that a call speaks for.</summary>
    readonly HashSet<SyntaxToken> called = [];
    // Roslyn also ends a line at characters that SCIP's readers do not.
    readonly List<int> lineStarts =
        [0, .. model.SyntaxTree.ToString().Index().Where(it => it.Item == '\n').Select(it => it.Index + 1)];
    int calls;
    int boundCalls;

    public Result Read(string root)
    {
        foreach (var node in model.SyntaxTree.GetRoot().DescendantNodes())
        {
            if (CalledName(node) is { RawKind: not 0 } name && name.Text != "nameof")
            {
                Call(node, name);
            }
            if (node is SimpleNameSyntax { IsVar: false } use && !called.Contains(use.Identifier))
            {
                Use(use);
            }
            if (DeclaredName(node) is { RawKind: not 0 } declared && model.GetDeclaredSymbol(node) is { } symbol)
            {
                Define(node, declared, symbol);
            }
        }
        string path = Path.GetRelativePath(root, model.SyntaxTree.FilePath).Replace('\\', '/');
        return new Result(Scip.Document(path, fields), calls, boundCalls);
    }

    void Call(SyntaxNode call, SyntaxToken name)
    {
        calls++;
        var target = guesses.Target(call);
        // The name is then that of the field, property or variable that holds the delegate.
        bool isHeld = target?.MethodKind == MethodKind.DelegateInvoke && name.Text != "Invoke";
        bool makesDelegate = call is ObjectCreationExpressionSyntax
            && model.GetTypeInfo(call).Type?.TypeKind == TypeKind.Delegate;
        if (isHeld || makesDelegate)
        {
            boundCalls++;
            return;
        }
        called.Add(name);
        boundCalls += Refer(name, target, 0) ? 1 : 0;
    }

    void Use(SimpleNameSyntax name)
    {
        var symbol = model.GetSymbolInfo(name).Symbol;
        SyntaxNode whole = name.Parent is MemberAccessExpressionSyntax member && member.Name == name ? member : name;
        whole = name.Parent as MemberBindingExpressionSyntax ?? whole;
        bool isOverloadedGroup = symbol is IMethodSymbol && model.GetMemberGroup(whole).Length > 1;
        if (whole != name && guesses.IsGuess(whole) || isOverloadedGroup && guesses.IsGuess(Guesses.CallOf(whole)))
        {
            return;
        }
        Refer(name.Identifier, symbol, name.FirstAncestorOrSelf<UsingDirectiveSyntax>() is null ? 0 : Scip.Import);
    }

    bool Refer(SyntaxToken name, ISymbol? target, int roles)
    {
        // A primary constructor's parameter may be declared in another file, where a local symbol cannot point.
        bool isElsewhere = target is IParameterSymbol && target.Locations.All(at => at.SourceTree != model.SyntaxTree);
        if (isElsewhere || Symbols.Spell(target) is not { } symbol)
        {
            return false;
        }
        fields.Add(Scip.Occurrence(Range(name), symbol, roles));
        return true;
    }

    void Define(SyntaxNode node, SyntaxToken name, ISymbol declared)
    {
        var property = node is ParameterSyntax { Parent.Parent: RecordDeclarationSyntax }
            ? declared.ContainingType.GetMembers(declared.Name)
                .FirstOrDefault(it => it.Locations.Contains(name.GetLocation()))
            : null;
        foreach (var symbol in new[] { declared, Symbols.PrimaryConstructor(declared, node), property })
        {
            if (symbol is null || Symbols.Spell(symbol) is not { } spelling)
            {
                continue;
            }
            fields.Add(Scip.Definition(Range(name), spelling, Range(node.Span)));
            if (!spelling.StartsWith("local "))
            {
                var implemented = Symbols.Implemented(symbol).Select(Symbols.Spell).OfType<string>();
                fields.Add(Scip.Information(spelling, implemented));
            }
        }
    }

    static SyntaxToken CalledName(SyntaxNode? node) => node switch
    {
        InvocationExpressionSyntax call => LastName(call.Expression),
        ObjectCreationExpressionSyntax creation => LastName(creation.Type),
        ImplicitObjectCreationExpressionSyntax creation => creation.NewKeyword,
        ConstructorInitializerSyntax initializer => initializer.ThisOrBaseKeyword,
        PrimaryConstructorBaseTypeSyntax parent => LastName(parent.Type),
        _ => default,
    };

    static SyntaxToken LastName(SyntaxNode node) => node switch
    {
        SimpleNameSyntax name => name.Identifier,
        MemberAccessExpressionSyntax member => member.Name.Identifier,
        MemberBindingExpressionSyntax member => member.Name.Identifier,
        QualifiedNameSyntax qualified => qualified.Right.Identifier,
        AliasQualifiedNameSyntax qualified => qualified.Name.Identifier,
        _ => default,
    };

    static SyntaxToken DeclaredName(SyntaxNode node) => node switch
    {
        BaseTypeDeclarationSyntax type => type.Identifier,
        DelegateDeclarationSyntax type => type.Identifier,
        MethodDeclarationSyntax method => method.Identifier,
        ConstructorDeclarationSyntax constructor => constructor.Identifier,
        LocalFunctionStatementSyntax function => function.Identifier,
        PropertyDeclarationSyntax property => property.Identifier,
        EventDeclarationSyntax raised => raised.Identifier,
        EnumMemberDeclarationSyntax constant => constant.Identifier,
        VariableDeclaratorSyntax variable => variable.Identifier,
        SingleVariableDesignationSyntax variable => variable.Identifier,
        ParameterSyntax parameter => parameter.Identifier,
        ForEachStatementSyntax loop => loop.Identifier,
        CatchDeclarationSyntax caught => caught.Identifier,
        _ => default,
    };

    /// <summary>Without the mark of a name such as <c>@event</c>.</summary>
    int[] Range(SyntaxToken name) =>
        Range(TextSpan.FromBounds(name.SpanStart + (name.IsVerbatimIdentifier() ? 1 : 0), name.Span.End));

    int[] Range(TextSpan span)
    {
        int first = Line(span.Start);
        int last = Line(span.End);
        return first == last
            ? [first, span.Start - lineStarts[first], span.End - lineStarts[first]]
            : [first, span.Start - lineStarts[first], last, span.End - lineStarts[last]];
    }

    int Line(int offset) => lineStarts.BinarySearch(offset) is var found && found >= 0 ? found : ~found - 1;
}
