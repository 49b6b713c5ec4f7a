import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/**
 * Tells a binding from a guess. To javac a missing type fits everything, so it picks an overload without an error where
 * the real build might pick another, and goes on with that overload's types.
 */
final class Guesses {
    private final Trees trees;
    private final Hierarchy hierarchy;
    /** The calls and variables whose types come from a guess. */
    private final Set<Object> guessed = new HashSet<>();

    Guesses(Trees trees, Hierarchy hierarchy) {
        this.trees = trees;
        this.hierarchy = hierarchy;
    }

    void add(Object callOrVariable) {
        guessed.add(callOrVariable);
    }

    boolean hasGuessedType(TreePath path) {
        Tree tree = path.getLeaf();
        if (tree instanceof ParenthesizedTree inner) {
            return hasGuessedType(new TreePath(path, inner.getExpression()));
        }
        if (tree instanceof MemberSelectTree member) {
            return hasGuessedType(new TreePath(path, member.getExpression()));
        }
        return guessed.contains(tree instanceof IdentifierTree ? trees.getElement(path) : tree);
    }

    /** Whether the call at {@code call} might mean another method than {@code chosen}. */
    boolean isGuess(TreePath call, ExecutableElement chosen, List<? extends ExpressionTree> arguments) {
        List<TreePath> paths = arguments.stream().map(argument -> new TreePath(call, argument)).toList();
        TypeElement owner = (TypeElement) chosen.getEnclosingElement();
        if (chosen.getKind() == ElementKind.CONSTRUCTOR) {
            return hasRival(chosen, hierarchy.overloads(chosen), paths);
        }
        TypeElement receiver = owner;
        if (((MethodInvocationTree) call.getLeaf()).getMethodSelect() instanceof MemberSelectTree member) {
            TreePath object = new TreePath(new TreePath(call, member), member.getExpression());
            if (hasGuessedType(object)) {
                return true;
            }
            TypeElement found = hierarchy.classOf(trees.getTypeMirror(object));
            receiver = found == null ? owner : found;
        } else {
            for (TreePath around = call; around != null; around = around.getParentPath()) {
                if (around.getLeaf() instanceof ClassTree && trees.getElement(around) instanceof TypeElement type) {
                    if (hierarchy.methods(type, chosen.getSimpleName()).contains(chosen)) {
                        receiver = type;
                        break;
                    }
                    if (!hierarchy.isWhole(type)) {
                        return true;
                    }
                }
            }
        }
        // A missing supertype may have a closer overload, or an override of what another supertype declares.
        boolean isOwn = owner.equals(receiver) || owner.getKind().isClass() && !hierarchy.isWhole(owner);
        if (!hierarchy.isWhole(receiver) && !(isOwn && fitsExactly(chosen, paths))) {
            return true;
        }
        return hasRival(chosen, hierarchy.methods(receiver, chosen.getSimpleName()), paths);
    }

    /** The same for a method reference, whose arguments are those of the type that it is taken for. */
    boolean isGuess(TreePath reference, ExecutableElement chosen) {
        TreePath object = new TreePath(reference, ((MemberReferenceTree) reference.getLeaf()).getQualifierExpression());
        TypeElement receiver = hierarchy.classOf(trees.getTypeMirror(object));
        if (receiver == null || hasGuessedType(object)) {
            return true;
        }
        if (!hierarchy.isWhole(receiver) && !receiver.equals(chosen.getEnclosingElement())) {
            return true;
        }
        boolean isConstructor = chosen.getKind() == ElementKind.CONSTRUCTOR;
        List<ExecutableElement> namesakes = isConstructor
                ? hierarchy.overloads(chosen)
                : hierarchy.methods(receiver, chosen.getSimpleName());
        List<ExecutableElement> overridden = isConstructor ? List.of() : hierarchy.overridden(chosen);
        if (namesakes.stream().allMatch(other -> other.equals(chosen) || overridden.contains(other))) {
            return false;
        }
        return guessed.contains(reference.getParentPath().getLeaf())
                || holdsMissing(reference.getParentPath())
                || namesakes.stream()
                        .flatMap(other -> other.getParameters().stream())
                        .anyMatch(parameter -> !hierarchy.isKnown(parameter.asType()));
    }

    private boolean hasRival(ExecutableElement chosen, List<ExecutableElement> namesakes, List<TreePath> arguments) {
        int count = arguments.size();
        return namesakes.stream()
                .filter(other -> !other.equals(chosen) && takes(other, count))
                .anyMatch(other -> IntStream.range(0, count)
                        .anyMatch(at -> cannotChoose(parameter(chosen, at), parameter(other, at), arguments.get(at))));
    }

    private boolean cannotChoose(TypeMirror chosen, TypeMirror other, TreePath argument) {
        if (hierarchy.isSame(chosen, other)) {
            return false;
        }
        TypeMirror given = trees.getTypeMirror(argument);
        Tree tree = argument.getLeaf();
        if (tree instanceof LambdaExpressionTree || tree instanceof MemberReferenceTree) {
            return holdsMissing(argument) || isMissing(chosen) || isMissing(other);
        }
        if (hasGuessedType(argument) || isMissing(given)) {
            return true;
        }
        boolean mayFitOther = given.getKind() == TypeKind.NULL && isMissing(other);
        return !hierarchy.isSame(given, chosen) && (!hierarchy.isKnown(given) || isMissing(chosen) || mayFitOther);
    }

    private boolean fitsExactly(ExecutableElement method, List<TreePath> arguments) {
        return !method.isVarArgs()
                && takes(method, arguments.size())
                && IntStream.range(0, arguments.size()).allMatch(at ->
                        hierarchy.isSame(parameter(method, at), trees.getTypeMirror(arguments.get(at))));
    }

    private boolean holdsMissing(TreePath path) {
        return Boolean.TRUE.equals(new TreePathScanner<Boolean, Void>() {
            @Override
            public Boolean scan(Tree tree, Void unused) {
                if (tree instanceof ExpressionTree) {
                    TypeMirror type = trees.getTypeMirror(new TreePath(getCurrentPath(), tree));
                    if (type != null && isMissing(type)) {
                        return true;
                    }
                }
                return super.scan(tree, unused);
            }

            @Override
            public Boolean reduce(Boolean one, Boolean other) {
                return Boolean.TRUE.equals(one) || Boolean.TRUE.equals(other);
            }
        }.scan(path, null));
    }

    private static boolean isMissing(TypeMirror type) {
        return type == null
                || type.getKind() == TypeKind.ERROR
                || type instanceof ArrayType array && isMissing(array.getComponentType());
    }

    static boolean takes(ExecutableElement method, int arguments) {
        int parameters = method.getParameters().size();
        return method.isVarArgs() ? arguments >= parameters - 1 : arguments == parameters;
    }

    private static TypeMirror parameter(ExecutableElement method, int at) {
        List<? extends Element> parameters = method.getParameters();
        return parameters.get(Math.min(at, parameters.size() - 1)).asType();
    }
}
