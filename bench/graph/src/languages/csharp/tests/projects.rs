use super::check;

#[test]
fn a_project_sees_those_that_it_refers_to_and_its_own_usings() {
    check(
        r#"
//- App/App.csproj
<Project><ItemGroup><ProjectReference Include="..\Mid\Mid.csproj" /><Using Include="Shop" /></ItemGroup></Project>
//- App/A.cs
class A { void F() { Tool.Run(); Lone.Run(); } }    //> A.F -> Core/Tool.cs:Tool.Run
//- Apart/Apart.csproj
<Project />
//- Apart/Tool.cs
namespace Shop; public class Tool { public static void Run() {} } public class Lone { public static void Run() {} }
//- Mid/Mid.csproj
<Project><ItemGroup><ProjectReference Include="../Core/Core.csproj" /></ItemGroup></Project>
//- Core/Core.csproj
<Project />
//- Core/Tool.cs
namespace Shop; public class Tool { public static void Run() {} }"#,
    );
}

#[test]
fn both_sides_of_a_condition_are_read_and_the_newest_framework_decides() {
    check(
        r#"
//- Directory.Build.props
<Project><PropertyGroup Condition="'$(TargetFramework)' == 'net8.0'"><DefineConstants>$(DefineConstants);FAST</DefineConstants></PropertyGroup></Project>
//- A.csproj
<Project><PropertyGroup><TargetFrameworks>net472;net8.0;netstandard2.0</TargetFrameworks></PropertyGroup></Project>
//- A.cs
class A {
#if FAST && NET6_0_OR_GREATER
    void F(int fast) {}
    void New() => F(1);     //> A.New -> A.F(int)
#else
    void F(long slow) {}
    void Old() => F(1);     //> A.Old -> A.F(long)
#endif
    void G(string s) {
        F(1);               //> A.G -> A.F(int); A.G ~> A.F(long)
        s.Fill();
#if NETFRAMEWORK
        s.Fill();           //> A.G -> Missing.Fill
#endif
    }
}
#if NETFRAMEWORK
static class Missing { public static void Fill(this string s) {} }
#endif"#,
    );
}
