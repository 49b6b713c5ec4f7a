use gvg_session::TaskType::*;

use super::Repo;

const FILES: &str = r#"
== src/main/java/till/Printer.java
package till;

public interface Printer {
  void print(String line);
}
== src/main/java/till/PaperPrinter.java
package till;

public final class PaperPrinter implements Printer {
  private static final long FEED_DELAY = 250L;

  @Override
  public void print(String line) {
    if (line.isEmpty()) {
      throw new IllegalArgumentException("there is nothing to print");
    }
    feedPaper();
  }

  private void feedPaper() {
    System.getenv("TILL_PORT");
  }
}
== src/main/java/till/Basket.java
package till;

import java.util.ArrayList;
import java.util.List;

public class Basket {
  private final List<Integer> prices = new ArrayList<>();

  public Basket() {
    add(5);
  }

  /** As in {@code add(1, 2)}. */
  public void add(int price) {
    add(price, 1);
  }

  public void add(
      int price, int times) {
    prices.add(price * times);
  }

  static class Label {
    void print(String text) {}
  }

  int total() {
    return prices.size();
  }
}
== src/main/java/till/Till.java
package till;

public class Till {
    private Printer out;

    public void sell(Basket bought) {
        bought.add(
            7, 2);
        current().add(3);
        Runnable later = () -> receipt(new Basket());
    }

    Basket current() {
        return new Basket();
    }

    void receipt(Basket bought) {
        out.print("total: " + bought.total());
    }

    void mark(Basket.Label label) {
        label.print("sold");
    }
}
== src/test/java/till/BasketTest.java
package till;

class BasketTest {
  void adds() {
    new Basket().add(1, 2);
  }
}
"#;

#[tokio::test]
async fn overloads_are_told_apart_by_their_number_of_arguments() {
    let repo = Repo::new(FILES);
    repo.check(Callers, "Basket.add(int, int)", &["add: add(price, 1)", "Till.sell: bought.add("]).await;
    repo.check(Callers, "Basket.add(int)", &["Basket: add(5)", "Till.sell: current().add(3)"]).await;
    repo.check(Definition, "Basket.add", &["add: add(int price)", "add: public void add("]).await;
}

#[tokio::test]
async fn a_call_goes_by_the_declared_type_of_its_object() {
    let repo = Repo::new(FILES);
    repo.check(Callers, "Printer.print", &["Till.receipt: out.print("]).await;
    repo.check(Callers, "Label.print", &["Till.mark: label.print("]).await;
    repo.check(Callees, "Till.receipt", &["print: void print(String line);", "total: int total()"]).await;
    repo.check(Chain, "Till.sell > PaperPrinter.feedPaper", &["sell", "receipt", "print", "feedPaper"]).await;
}

#[tokio::test]
async fn exact_questions_are_answered() {
    let repo = Repo::new(FILES);
    repo.check(Definition, "Basket", &["Basket: class Basket"]).await;
    repo.check(Config, "FEED_DELAY", &["250L: FEED_DELAY"]).await;
    repo.check(Env, "TILL_PORT", &["feedPaper: getenv"]).await;
    repo.check(Error, "nothing to print", &["print: throw new"]).await;
}
