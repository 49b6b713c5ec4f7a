import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParameterizedTypeTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;

/** Lists what a file defines and what each name in it means. The name after {@code new} means the constructor. */
final class Document extends TreePathScanner<Void, Void> {
    int calls;
    int boundCalls;

    private final Trees trees;
    private final CompilationUnitTree unit;
    private final Source source;
    private final Symbols symbols;
    private final Hierarchy hierarchy;
    private final Guesses guesses;
    /** By offset: trees that javac makes up repeat the positions of written ones. */
    private final Map<Integer, byte[]> occurrences = new TreeMap<>();
    private final List<byte[]> definitions = new ArrayList<>();
    /** The names that a call speaks for. */
    private final Set<Tree> called = new HashSet<>();
    private int role;

    Document(JavacTask task, CompilationUnitTree unit, Source source, Symbols symbols, Hierarchy hierarchy) {
        trees = Trees.instance(task);
        this.unit = unit;
        this.source = source;
        this.symbols = symbols;
        this.hierarchy = hierarchy;
        guesses = new Guesses(trees, hierarchy);
    }

    byte[] encode() {
        scan(unit, null);
        return Scip.document(source.path, occurrences.values(), definitions);
    }

    @Override
    public Void visitImport(ImportTree tree, Void unused) {
        role = Scip.IMPORT;
        super.visitImport(tree, unused);
        role = 0;
        return null;
    }

    @Override
    public Void visitClass(ClassTree tree, Void unused) {
        if (element() instanceof TypeElement type && !tree.getSimpleName().isEmpty()) {
            String name = tree.getSimpleName().toString();
            int from = Math.max(start(tree), end(tree.getModifiers()));
            define(type, name, source.first(name, from, end(tree)), hierarchy.parents(type));
        }
        return super.visitClass(tree, unused);
    }

    @Override
    public Void visitMethod(MethodTree tree, Void unused) {
        if (end(tree) < 0) {
            return null;
        }
        if (element() instanceof ExecutableElement method) {
            boolean isConstructor = method.getKind() == ElementKind.CONSTRUCTOR;
            String name = (isConstructor ? method.getEnclosingElement() : method).getSimpleName().toString();
            int from = Math.max(start(tree), Math.max(end(tree.getModifiers()), end(tree.getReturnType())));
            List<ExecutableElement> overridden = isConstructor ? List.of() : hierarchy.overridden(method);
            define(method, name, source.first(name, from, end(tree)), overridden);
        }
        return super.visitMethod(tree, unused);
    }

    @Override
    public Void visitVariable(VariableTree tree, Void unused) {
        String name = tree.getName().toString();
        ExpressionTree value = tree.getInitializer();
        if (element() instanceof VariableElement variable && !name.isEmpty()) {
            int from = Math.max(0, Math.max(start(tree), end(tree.getModifiers())));
            // Neither an enum's constant nor a record's component has a written type and an end of its own.
            boolean isFirst = variable.getKind() == ElementKind.ENUM_CONSTANT || end(tree) < 0;
            int offset = isFirst
                    ? source.first(name, Math.max(from, end(tree.getType())), end(unit))
                    : source.last(name, from, value == null ? end(tree) : start(value));
            define(variable, name, offset, List.of());
        }
        super.visitVariable(tree, unused);
        if (value != null && end(tree.getType()) < 0 && guesses.hasGuessedType(child(value))) {
            guesses.add(element());
        }
        return null;
    }

    @Override
    public Void visitIdentifier(IdentifierTree tree, Void unused) {
        if (!called.contains(tree) && !isKeyword(tree.getName().toString())) {
            refer(tree, element());
        }
        return null;
    }

    @Override
    public Void visitMemberSelect(MemberSelectTree tree, Void unused) {
        super.visitMemberSelect(tree, unused);
        boolean isPlain = !called.contains(tree) && !isKeyword(tree.getIdentifier().toString());
        if (isPlain && !guesses.hasGuessedType(getCurrentPath())) {
            refer(tree, element());
        }
        return null;
    }

    @Override
    public Void visitMemberReference(MemberReferenceTree tree, Void unused) {
        super.visitMemberReference(tree, unused);
        // An array's constructor belongs to no class.
        if (element() instanceof ExecutableElement method
                && method.getEnclosingElement() instanceof TypeElement
                && !source.hasError(start(tree), end(tree))
                && !guesses.isGuess(getCurrentPath(), method)) {
            refer(tree, method);
        }
        return null;
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree tree, Void unused) {
        ExpressionTree name = tree.getMethodSelect();
        called.add(name);
        scan(tree.getTypeArguments(), null);
        scan(name, null);
        // javac reports at the dot before a member's name, and at the parenthesis after it.
        int from = name instanceof MemberSelectTree member ? end(member.getExpression()) : start(name);
        call(name, trees.getElement(child(name)), tree.getArguments(), source.hasError(from, end(name) + 1));
        return null;
    }

    @Override
    public Void visitNewClass(NewClassTree tree, Void unused) {
        Tree type = tree.getIdentifier();
        Tree name = type instanceof ParameterizedTypeTree generic ? generic.getType() : type;
        called.add(name);
        scan(tree.getEnclosingExpression(), null);
        scan(tree.getTypeArguments(), null);
        scan(type, null);
        Element target = tree.getClassBody() == null ? element() : inheritedConstructor(tree);
        call(name, target, tree.getArguments(), source.hasError(start(tree), end(name)));
        scan(tree.getClassBody(), null);
        return null;
    }

    /** What an anonymous class is made with: its superclass's constructor, or else its interface. */
    private Element inheritedConstructor(NewClassTree tree) {
        Element named = trees.getElement(child(tree.getIdentifier()));
        if (named != null && named.getKind().isInterface()) {
            return named;
        }
        for (Tree member : tree.getClassBody().getMembers()) {
            if (member instanceof MethodTree made
                    && made.getName().contentEquals("<init>")
                    && made.getBody().getStatements().get(0) instanceof ExpressionStatementTree first
                    && first.getExpression() instanceof MethodInvocationTree call) {
                return trees.getElement(child(call.getMethodSelect()));
            }
        }
        return null;
    }

    private void call(Tree name, Element target, List<? extends ExpressionTree> arguments, boolean hasError) {
        // The choice hangs on the plain arguments, and the functions among them take their types from the choice.
        arguments.stream().filter(argument -> !isFunction(argument)).forEach(argument -> scan(argument, null));
        boolean isBound = !hasError
                && (target instanceof ExecutableElement method
                        ? Guesses.takes(method, arguments.size())
                                && !guesses.isGuess(getCurrentPath(), method, arguments)
                        : target != null && target.getKind().isInterface());
        if (end(name) > 0) {
            calls++;
            boundCalls += isBound && refer(name, target) ? 1 : 0;
        }
        if (!isBound) {
            guesses.add(getCurrentPath().getLeaf());
        }
        for (ExpressionTree argument : arguments) {
            if (!isBound && argument instanceof LambdaExpressionTree lambda) {
                lambda.getParameters().stream()
                        .filter(parameter -> end(parameter.getType()) < 0)
                        .map(parameter -> trees.getElement(new TreePath(child(lambda), parameter)))
                        .forEach(guesses::add);
            }
            if (isFunction(argument)) {
                scan(argument, null);
            }
        }
    }

    private boolean refer(Tree tree, Element target) {
        boolean isNamed = target instanceof TypeElement
                || target instanceof ExecutableElement
                || target instanceof VariableElement;
        if (!isNamed || target instanceof TypeElement && target.asType().getKind() == TypeKind.ERROR) {
            return false;
        }
        String name = "";
        if (tree instanceof IdentifierTree identifier) {
            name = identifier.getName().toString();
        } else if (tree instanceof MemberSelectTree member) {
            name = member.getIdentifier().toString();
        } else if (tree instanceof MemberReferenceTree reference) {
            name = reference.getName().toString().replace("<init>", "new");
        }
        int offset = end(tree) - name.length();
        if (name.isEmpty() || !source.isAt(name, offset) || !symbols.isMeant(target, source)) {
            return false;
        }
        occurrences.putIfAbsent(offset, Scip.occurrence(source.range(offset, end(tree)), symbols.of(target), role));
        return true;
    }

    private void define(Element element, String name, int offset, List<? extends Element> implemented) {
        if (offset < 0 || occurrences.containsKey(offset)) {
            return;
        }
        Tree tree = getCurrentPath().getLeaf();
        int end = offset + name.length();
        int[] whole = end(tree) < 0 ? source.range(offset, end) : source.range(start(tree), end(tree));
        String symbol = symbols.of(element);
        occurrences.put(offset, Scip.definition(source.range(offset, end), symbol, whole));
        if (!symbol.startsWith("local ")) {
            definitions.add(Scip.information(symbol, implemented.stream().map(symbols::of).toList()));
        }
    }

    private static boolean isFunction(Tree argument) {
        return argument instanceof LambdaExpressionTree || argument instanceof MemberReferenceTree;
    }

    private static boolean isKeyword(String name) {
        return name.equals("this") || name.equals("super") || name.equals("class");
    }

    private Element element() {
        return trees.getElement(getCurrentPath());
    }

    private TreePath child(Tree tree) {
        return new TreePath(getCurrentPath(), tree);
    }

    private int start(Tree tree) {
        return (int) trees.getSourcePositions().getStartPosition(unit, tree);
    }

    /** -1 for a tree that is not written. */
    private int end(Tree tree) {
        return tree == null ? -1 : (int) trees.getSourcePositions().getEndPosition(unit, tree);
    }
}
