(* Inferences. Each gives a bound on one node. If its tests fail, the bound is the whole line. *)
From Epsnet Require Export Slope.

(* Two ends. A missing one is infinite. *)
Inductive aim := Aim (lo hi : option Q).

Inductive inference :=
| Forward (n : node_id)
| Solve (n : node_id) (r : reference)
| Sector (ratio : node_id) (hi : Q) (below above : node_id)
| Hinges (n curve : node_id) (neurons : list (node_id * reference))
| Shift (n computed meant : node_id) (scale : polynomial) (ds dw : node_id)
| MeanValue (n a s b t ds : node_id) (regions : list (aim * aim)) (degree : nat) (jump : Q) (cuts : list Q)
| Search (n : node_id) (within : aim) (degree : nat) (first : node_id) (cuts : list Q) (others program : list node_id).

Definition target (i : inference) :=
  match i with
  | Forward n | Solve n _ | Sector n _ _ _ | Hinges n _ _ | Shift n _ _ _ _ _ | MeanValue n _ _ _ _ _ _ _ _ _ | Search n _ _ _ _ _ _ => n
  end.

Definition enclose_aim '(Aim lo hi) :=
  I.meet (match lo with Some q => I.upper_extent (of_Q q) | None => I.whole end)
         (match hi with Some q => I.lower_extent (of_Q q) | None => I.whole end).

(* What multiplies n in a polynomial. *)
Definition cofactor (n : node_id) (p : polynomial) : polynomial :=
  let is_n '(Factor a odd e) := Pos.eqb a n && is_plain odd e in
  flat_map (fun '(c, m) => if existsb is_n m then [(c, filter (fun f => negb (is_n f)) m)] else []) p.

(* relu(claimed) − relu(claimed + defect). It is 0 where the neuron is off on both counts. *)
Definition enclose_relu_gap claimed defect :=
  if nonpositive claimed && nonpositive (add claimed defect) then I.zero else hull I.zero (I.neg defect).

Lemma relu_gap_in u d U D : u ∈ U -> d ∈ D -> relu u - relu (u + d) ∈ enclose_relu_gap U D.
Proof.
  intros Hu Hd. unfold enclose_relu_gap. destruct andb eqn:Off.
  - apply andb_prop in Off as [A%(nonpositive_in u) B%(nonpositive_in (u + d))]; enclose. apply (inside_eq _ _ _ zero_in). by_relu; lra.
  - apply (convex_in 0 (- d)); [apply hull_in; left | apply hull_in; right | by_relu; lra]; enclose.
Qed.

Section Inferences.
  Variables (g : graph) (known : ranges) (es : equations).

  Definition unbounded : ranges -> I.type := fun _ => I.whole.

  Definition relu_argument (n : node_id) : option node_id :=
    match node_at g n with Some (NMax z zero) => if defines g zero [] then Some z else None | _ => None end.

  (* Holds neurons against the hinges of a curve. It gives their weighted sum, and a bound on the hinges' sum less that.
     Each neuron comes with an equation that leaves only a small defect between its argument and the hinge's. *)
  Fixpoint match_hinges (s w : polynomial) (hinges : list hinge) (neurons : list (node_id * reference))
    : option (polynomial * (I.type -> I.type -> I.type)) :=
    match hinges, neurons with
    | [], _ => Some ([], fun _ _ => I.zero)
    | Hinge weight slope knot :: hinges, (n, r) :: neurons =>
        match relu_argument n, match_hinges s w hinges neurons with
        | Some z, Some (sum, rest) =>
            let defect := enclose_polynomial (var z - const slope * (s - const knot * w) - es r) known in
            let '(C, A, K) := (of_Q weight, of_Q slope, of_Q knot) in
            Some (fused (const weight) (var n) sum, fun S W => add (mul C (enclose_relu_gap (mul A (sub S (mul K W))) defect)) (rest S W))
        | _, _ => None
        end
    | _, _ => None
    end.

  Definition bound_of (i : inference) : ranges -> I.type :=
    match i with
    | Forward n => match node_at g n with Some node => enclose_node node | None => unbounded end
    | Solve n r =>
        let factor := cofactor n (es r) in
        let divisor := enclose_polynomial factor in
        let rest := enclose_polynomial (factor * var n - es r) in
        fun rs => let D := divisor rs in if nonzero D then div (rest rs) D else I.whole
    | Sector ratio hi below above =>
        match sector g known ratio hi below above with Some (_, _, lo) => fun _ => enclose_aim (Aim (Some lo) (Some hi)) | None => unbounded end
    | Hinges n computed neurons =>
        match node_at g computed with
        | Some (NCurve (Polyline linear offset hinges) s w) =>
            match match_hinges (var s) w hinges neurons with
            | Some (sum, bound) =>
                if defines g n (var computed - (const linear * var s + const offset * w + sum))
                then let scale := enclose_polynomial w in fun rs => bound (rs s) (scale rs) else unbounded
            | None => unbounded
            end
        | _ => unbounded
        end
    | Shift n computed meant scale ds dw =>
        match node_at g computed, node_at g meant with
        | Some (NCurve c s w), Some (NCurve d t unit) =>
            if (if curve_eq_dec c d then same unit (const 1) else false) && defines g n (var computed - scale * var meant) &&
               defines g ds (var s - scale * var t) && defines g dw (w - scale) && nonnegative (enclose_polynomial scale known)
            then let shift := enclose_shift c in let W := enclose_polynomial scale in fun rs => shift (rs t) (W rs) (rs ds) (rs dw)
            else unbounded
        | _, _ => unbounded
        end
    | MeanValue n a s b t ds regions degree jump cuts =>
        let regions := map (fun r => (enclose_aim (fst r), enclose_aim (snd r))) regions in
        if defines g n (var a - var b) then mean_value_bound g a s b t ds regions degree jump cuts else unbounded
    | Search n within degree first cuts others program =>
        let aim := enclose_aim within in
        let succeeds := search g degree program n first cuts others in
        fun rs => if succeeds rs aim then aim else I.whole
    end.

  Variables (point : nat -> R) (env : node_id -> R).
  Hypotheses (Satisfies : satisfies point env g) (Known : encloses env known) (Hold : all_hold env es).

  Lemma match_hinges_sound s w hinges : forall neurons sum bound, match_hinges s w hinges neurons = Some (sum, bound) ->
    forall S W, eval env s ∈ S -> eval env w ∈ W -> hinge_sum (eval env s) (eval env w) hinges - eval env sum ∈ bound S W.
  Proof.
    induction hinges as [|[weight slope knot] hinges IH]; intros neurons sum bound; cbn [match_hinges].
    { intros [= <- <-] S W _ _. apply (inside_eq _ _ _ zero_in). simpl. ring. }
    destruct neurons as [|[n r] neurons]; [easy|]. unfold relu_argument. destruct node_at as [[]|] eqn:N; try easy.
    destruct defines eqn:Z; [|easy]. destruct match_hinges as [[sum' rest]|] eqn:M; [|easy].
    intros [<- <-]%Some_equal%pair_equal_spec S W Hs Hw. eapply inside_eq.
    - apply add_in; [|now apply (IH _ _ _ M)]. apply mul_in; [apply of_Q_in|]. apply relu_gap_in; [|apply polynomial_in, Known].
      apply mul_in, sub_in, mul_in; eauto using of_Q_in.
    - autorewrite with eval. rewrite Hold, (Satisfies _ _ N). cbn [meaning hinge_sum fold_right].
      rewrite (defines_value _ _ _ _ _ Satisfies Z). fold (hinge_sum (eval env s) (eval env w)).
      set (claimed := Q2R slope * _). replace (claimed + _) with (env a) by ring. unfold relu. simpl. ring.
  Qed.

  Lemma bound_of_sound i : bounds env (env (target i)) (bound_of i).
  Proof.
    intros rs H. assert (Whole := whole_in (env (target i))). destruct i; cbn [bound_of target] in *.
    - destruct node_at eqn:N; trivial. rewrite (Satisfies _ _ N). now apply node_in.
    - destruct nonzero eqn:D; trivial. eapply nonzero_in in D; [|apply polynomial_in, H].
      eapply inside_eq; [apply div_in; apply polynomial_in, H|]. autorewrite with eval. rewrite Hold. now field.
    - destruct sector as [[[s w] lo]|] eqn:S; trivial. apply (sector_value _ _ point env) in S as (_ & L & U); trivial.
      apply meet_in; eauto using above_in, below_in, of_Q_in.
    - destruct node_at as [[| | | | | | |[linear offset hinges] s w| | |]|] eqn:N; trivial.
      destruct match_hinges as [[sum bound]|] eqn:M; trivial. destruct defines eqn:D; trivial.
      eapply inside_eq; [apply (match_hinges_sound _ _ _ _ _ _ M); [rewrite eval_var | apply polynomial_in]; apply H|].
      rewrite (defines_value _ _ _ _ _ Satisfies D). autorewrite with eval. rewrite (Satisfies _ _ N). simpl. ring.
    - destruct (node_at g computed) as [[]|] eqn:C; trivial. destruct (node_at g meant) as [[| | | | | | |d t unit| | |]|] eqn:M; trivial.
      destruct curve_eq_dec as [<-|]; trivial. destruct andb eqn:Tests; trivial. rewrite !andb_true_iff in Tests.
      destruct Tests as ((((Unit & Dn) & Ds) & Dw) & Scale). eapply nonnegative_in in Scale; [|apply polynomial_in, Known].
      apply (inside_eq _ _ _ (shift_in c _ _ _ _ _ _ _ _ Scale (H t) (polynomial_in _ _ _ H) (H ds) (H dw))).
      rewrite (defines_value _ _ _ _ _ Satisfies Dn), (defines_value _ _ _ _ _ Satisfies Ds), (defines_value _ _ _ _ _ Satisfies Dw).
      autorewrite with eval. rewrite (Satisfies _ _ C), (Satisfies _ _ M). cbn [meaning].
      rewrite (same_value _ _ _ Unit), eval_const, Q2R_1. do 2 f_equal; ring.
    - destruct defines eqn:D; trivial. rewrite (defines_value _ _ _ _ _ Satisfies D). autorewrite with eval. now apply (mean_value_in point).
    - destruct search eqn:S; trivial. now apply (search_sound _ _ point env) in S.
  Qed.
End Inferences.

Global Opaque bound_of.
