using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.Loader;

/// <summary>Compiles each project of a repository as far as binding names, and writes the index.</summary>
static class Program
{
    static int Main(string[] arguments)
    {
        string sdk = arguments[0];
        AssemblyLoadContext.Default.Resolving += (context, name) => new[] { Path.Join(sdk, "Roslyn", "bincore"), sdk }
            .Select(folder => Path.Join(folder, name.Name + ".dll"))
            .Where(File.Exists)
            .Select(context.LoadFromAssemblyPath)
            .FirstOrDefault();
        return Index(sdk, Path.GetFullPath(arguments[1]), arguments[2]);
    }

    // Apart from Main, since Roslyn can be loaded only once the handler above is in place.
    static int Index(string sdk, string root, string output)
    {
        var solution = new Solution(sdk, root);
        var paths = new HashSet<string>();
        var documents = solution.Compilations()
            .SelectMany(compilation => compilation.SyntaxTrees.Select(tree => (compilation, tree)))
            .Where(file => solution.Holds(file.tree.FilePath) && paths.Add(file.tree.FilePath))
            .ToList()
            .AsParallel()
            .AsOrdered()
            .Select(file => new Document(file.compilation.GetSemanticModel(file.tree)).Read(root))
            .ToList();
        if (documents.Count == 0)
        {
            Console.Error.WriteLine($"{root} holds no C# file");
            return 2;
        }
        File.WriteAllBytes(output, [.. Scip.Metadata(root), .. documents.SelectMany(document => document.Encoded)]);
        int calls = documents.Sum(document => document.Calls);
        int bound = documents.Sum(document => document.BoundCalls);
        Console.Error.WriteLine($"{documents.Count} files, {bound} of {calls} calls bound");
        return 0;
    }
}
